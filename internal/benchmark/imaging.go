package main

import (
	"github.com/adaflow/adaflow/adaptive/denoise"
	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/adaptive/stereo"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
)

// imagingPaths make a solver for each picture, as the commands do.
func imagingPaths() []path {
	const denoising, segmenting, matching = "denoise.Image", "segment: New and Segment", "stereo: New and Match"
	return []path{
		{denoising, nil, slow(func(in *input) error {
			_, err := denoise.Image(in.rgb[0], denoise.Defaults(flow.Balanced))
			return err
		})},
		{segmenting, nil, slow(segmentPicture)},
		{matching, nil, slow(matchPictures)},
		{"adaflow denoise", []string{startUp, decodePicture, denoising}, once("denoise first.png -o out/clean.png")},
		{"adaflow segment", []string{startUp, decodePicture, segmenting}, once("segment first.png -o out/labels.png")},
		{"adaflow depth", []string{startUp, decodePicture, decodePicture, matching}, once("depth second.png first.png -o out/depth.png")},
	}
}

// slow times one call, which is long enough.
func slow(step func(*input) error) func(*input) (cost, error) {
	return library(func(in *input) (cost, error) {
		single := *in
		single.Time = 0
		return single.repeat(0, func(int) error { return step(in) })
	})
}

func segmentPicture(in *input) error {
	planes := picture.PlanesOf(in.rgb[0])
	segmenter, err := segment.New(planes.Width, planes.Height, len(planes.Channels), segment.Defaults(flow.Balanced))
	if err != nil {
		return err
	}
	defer segmenter.Close()
	return segmenter.Segment(new(segment.Result), planes)
}

func matchPictures(in *input) error {
	matcher, err := stereo.New(in.size.X, in.size.Y, stereo.Defaults(flow.Balanced))
	if err != nil {
		return err
	}
	defer matcher.Close()
	return matcher.Match(stereo.NewMap(in.size.X, in.size.Y), in.rgb[1], in.rgb[0])
}
