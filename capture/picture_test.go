package capture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

func encodePNG(t testing.TB, picture image.Image) []byte {
	t.Helper()
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func encodeJPEG(t testing.TB, picture image.Image) []byte {
	t.Helper()
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, picture, nil); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestGrayIsBT601Luma(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bounds := image.Rect(0, 0, 33, 17)
	shallow, deep := image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
	want := image.NewGray(bounds)
	for i := range want.Pix {
		r, g, b, alpha := uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32())
		shallow.SetNRGBA(i%33, i/33, color.NRGBA{r, g, b, alpha})
		deep.SetNRGBA64(i%33, i/33, color.NRGBA64{257 * uint16(r), 257 * uint16(g), 257 * uint16(b), 257 * uint16(alpha)})
		want.Pix[i] = uint8(math.Round(0.299*float64(r) + 0.587*float64(g) + 0.114*float64(b)))
	}
	folder := t.TempDir()
	paths := []string{
		testkit.WriteFile(t, filepath.Join(folder, "alpha.png"), encodePNG(t, shallow)),
		testkit.WriteFile(t, filepath.Join(folder, "16-bit.PNG"), encodePNG(t, deep)),
		testkit.WriteFile(t, filepath.Join(folder, "misnamed.jpg"), encodePNG(t, want)),
		testkit.WriteFile(t, filepath.Join(folder, "comment.pgm"), append([]byte("P5\n# by hand\n33 17\n255\n"), want.Pix...)),
	}
	for _, name := range []string{"a.bmp", "a.tif", "a.ppm"} {
		paths = append(paths, filepath.Join(folder, name))
		testkit.FFmpeg(t, nil, "-i", paths[0], "-vf", "format=rgb24", paths[len(paths)-1])
	}
	for _, path := range paths {
		got, err := capture.ReadGray(path)
		if err != nil {
			t.Fatal(err)
		}
		if difference := meanDifference(got.Pix, want.Pix); difference > 0.02 {
			t.Errorf("%s is %.2f levels off", filepath.Base(path), difference)
		}
	}
}

func TestExifOrientation(t *testing.T) {
	const turnClockwise = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	data := append([]byte("\xff\xd8"+turnClockwise), encodeJPEG(t, card(small, 0))[2:]...)
	got, err := capture.ReadGray(testkit.WriteFile(t, filepath.Join(t.TempDir(), "a.jpg"), data))
	if err != nil {
		t.Fatal(err)
	}
	if got.Rect.Size() != image.Pt(64, 96) || got.GrayAt(60, 4).Y < 240 {
		t.Errorf("the picture is %v, with %v at its top right", got.Rect, got.GrayAt(60, 4))
	}
}

func TestBadPictures(t *testing.T) {
	whole, photo := encodePNG(t, card(small, 0)), encodeJPEG(t, card(small, 0))
	huge := bytes.Clone(whole)
	binary.BigEndian.PutUint64(huge[16:], 60000<<32|50000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	withThumbnail := append([]byte("\xff\xd8\xff\xe1\x00\x08\xff\xda\x00\x00\xff\xd9"), photo[2:]...)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "empty"},
		{[]byte("words"), "not a PNG"},
		{huge, "60000×50000 is outside the limits"},
		{[]byte("P5 9000 2 255 "), "9000×2 is outside the limits"},
		{whole[:len(whole)/2], "damaged"},
		{photo[:len(photo)-200], "cut short"},
		{withThumbnail[:len(photo)-200], "cut short"},
	} {
		_, err := capture.ReadGray(testkit.WriteFile(t, filepath.Join(t.TempDir(), "picture"), c.data))
		wantError(t, err, c.want)
	}
}

func writeCards(t *testing.T, names ...string) string {
	folder := filepath.Join(t.TempDir(), "take [1] 50%")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for i, name := range names {
		testkit.WriteFile(t, filepath.Join(folder, name), encodePNG(t, card(small, i)))
	}
	return folder
}

func TestSequencesSortAsPeopleNumberThem(t *testing.T) {
	for _, c := range []struct {
		pattern string
		names   []string
	}{
		{"", []string{"f8.png", "f9.png", "F10.PNG", "f011.png", "f100.png"}},
		{"", []string{"s1_f2.png", "s1_f10.png", "s2_f1.png", "s10_f1.png"}},
		{"", []string{"99999999999999999999.png", "100000000000000000000.png"}},
		{"", []string{"shot.png", "shot (2).png", "shot (10).png"}},
		{"%04d.png", []string{"0007.png", "0008.png", "0010.png", "10000.png"}},
		{"é_*.png", []string{"é_9.png", "é_10.png"}},
	} {
		folder := writeCards(t, c.names...)
		testkit.WriteFile(t, filepath.Join(folder, "._f8.png"), []byte("a resource fork"))
		testkit.WriteFile(t, filepath.Join(folder, "notes.txt"), []byte("words"))
		for i, frame := range mustRead(t, filepath.Join(folder, c.pattern), capture.Options{Rate: 10}, len(c.names)) {
			wantTime(t, frame, time.Duration(i)*100*time.Millisecond)
			if got := numberOf(frame.Gray); got != i {
				t.Errorf("%s came in the place of %s", c.names[got], c.names[i])
			}
		}
	}
}

func TestThumbnailsBesideVideosAreNoSequence(t *testing.T) {
	folder := writeCards(t, "a.png", "b.png")
	testkit.WriteFile(t, filepath.Join(folder, "a.MP4"), "a video")
	_, err := capture.Open(folder, capture.Options{})
	wantError(t, err, "a.MP4")
	mustRead(t, filepath.Join(folder, "*.png"), capture.Options{}, 2)
}

func TestPicturesOfTwoKindsAreNoSequence(t *testing.T) {
	for _, other := range [][]string{{"mask_1.png", "mask_2.png"}, {"cover.png"}, {"frame_2_left.png"}} {
		folder := writeCards(t, append([]string{"frame_1.png", "frame_2.png"}, other...)...)
		_, err := capture.Open(folder, capture.Options{})
		wantError(t, err, other[0])
		mustRead(t, filepath.Join(folder, "frame_%d.png"), capture.Options{}, 2)
		mustRead(t, filepath.Join(folder, "*.png"), capture.Options{}, 2+len(other))
	}
}

func TestOrdinaryFoldersAreSequences(t *testing.T) {
	for _, c := range []struct{ frames, others string }{
		{"IMG_0001.JPG IMG_0002.JPG IMG_0003.JPG IMG_0004.JPG", "MVI_0005.MOV"},
		{"2024-05-01T23-59-59.5Z.png 2024-05-02T00-00-00Z.png 2024-05-02T00-00-01Z.png", ""},
		{"1a2b3c4d.png 1a2b3c5d.png 9f00e1c7.png", ""},
		{"001_walk.png 002_walk.png 003_run.png", ""},
		{"first.png second.png", ""},
		{"img_00001.jpg img_00002.jpg", "flow_x_00001.jpg flow_y_00001.jpg"},
		{"flow_x_00001.jpg flow_x_00002.jpg", ""},
	} {
		folder := t.TempDir()
		for name := range strings.FieldsSeq(c.frames + " " + c.others) {
			testkit.WriteFile(t, filepath.Join(folder, name), "")
		}
		paths, err := capture.ListPictures(folder)
		if got := strings.ReplaceAll(strings.Join(paths, " "), folder+"/", ""); got != c.frames {
			t.Errorf("got %q and error %v, want %q", got, err, c.frames)
		}
	}
}

func TestSequenceNamesTheFileAtFault(t *testing.T) {
	folder := writeCards(t, "1.png", "2.png", "3.png", "4.png")
	third := filepath.Join(folder, "3.png")
	for want, data := range map[string][]byte{"3.png is 8×8": encodePNG(t, card(image.Pt(8, 8), 0)), "3.png: not a PNG": []byte("words")} {
		testkit.WriteFile(t, third, data)
		frames, err := readAll(t, folder, capture.Options{})
		if wantError(t, err, want); len(frames) != 2 {
			t.Errorf("got %d frames first", len(frames))
		}
		mustRead(t, folder, capture.Options{Keep: func(index int, _ time.Duration) bool { return index != 2 }}, 3)
	}
}

func TestPairOfDifferentSizes(t *testing.T) {
	first := filepath.Join(writeCards(t, "a.png"), "a.png")
	second := testkit.WriteFile(t, first+".png", encodePNG(t, card(image.Pt(8, 9), 0)))
	_, _, err := capture.ReadPair(first, second)
	if wantError(t, err, fmt.Sprintf("%s is 8×9", second)); !errors.Is(err, capture.ErrSizeChanged) {
		t.Errorf("got %v", err)
	}
}
