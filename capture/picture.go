package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // the standard decoders read the headers; OpenCV, which is faster, reads the pixels
	_ "image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gocv.io/x/gocv"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/webp"

	"github.com/adaflow/adaflow/internal/disk"
)

var pictureExtensions = []string{".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pnm"}

// IsPicture reports whether a file's name is that of a still picture.
func IsPicture(path string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(path)))
}

// ReadGray returns the brightness of a picture file, whatever its name, turned as its Exif data says.
// 16 bits are reduced to 8, and alpha is ignored.
func ReadGray(path string) (*image.Gray, error) {
	bgr, err := decodePicture(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	defer bgr.Close()
	return grayOf(bgr, fullWhite), nil
}

func grayOf(bgr gocv.Mat, white int) *image.Gray {
	toBytes(&bgr, white)
	c := newConverter(layout{}, sizeOf(bgr), false)
	defer c.close()
	var frame Frame
	c.convert(&frame, &decoded{mat: bgr})
	return frame.Gray
}

// decodePicture returns a BGR picture of 8 or 16 bits, which the caller closes.
func decodePicture(path string) (gocv.Mat, error) {
	return decodePictureAs(path, func(string) gocv.IMReadFlag { return gocv.IMReadColor | gocv.IMReadAnyDepth })
}

func decodePictureAs(path string, flagFor func(format string) gocv.IMReadFlag) (gocv.Mat, error) {
	if err := checkFile(path); err != nil {
		return gocv.Mat{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return gocv.Mat{}, disk.Cause(err)
	}
	defer file.Close()
	size, format, err := readHeader(file)
	if err != nil {
		return gocv.Mat{}, err
	}
	if err := checkSize(size); err != nil {
		return gocv.Mat{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return gocv.Mat{}, disk.Cause(err)
	}
	if format == "jpeg" && !jpegEnds(data) { // OpenCV would make the rest up
		return gocv.Mat{}, ErrTruncated
	}
	bgr, err := gocv.IMDecode(data, flagFor(format))
	if err != nil {
		return gocv.Mat{}, err
	}
	if bgr.Empty() {
		_ = bgr.Close()
		return gocv.Mat{}, fmt.Errorf("the %s picture is damaged, or of a kind that OpenCV does not read", strings.ToUpper(format))
	}
	if depth := bgr.Type() & depthMask; depth != gocv.MatTypeCV8U && depth != gocv.MatTypeCV16U {
		_ = bgr.Close()
		return gocv.Mat{}, errors.New("its samples are not whole numbers of 8 or 16 bits, without a sign")
	}
	return bgr, nil
}

// depthMask takes the kind of sample from the type of an OpenCV matrix.
const depthMask = 7

// jpegEnds reports whether a JPEG has an end marker after the start of its first scan. It steps over the
// segments before that, as they can hold a whole thumbnail.
func jpegEnds(data []byte) bool {
	const marker, startOfScan, endOfImage = 0xff, 0xda, 0xd9
	for data = data[2:]; len(data) >= 4 && data[0] == marker && data[1] != startOfScan && data[1] != marker; {
		data = data[min(2+int(binary.BigEndian.Uint16(data[2:])), len(data)):]
	}
	return bytes.Contains(data, []byte{marker, endOfImage})
}

var netpbmHeader = regexp.MustCompile(`^P[1-6](?:\s|#[^\n]*\n)+(\d{1,9})(?:\s|#[^\n]*\n)+(\d{1,9})\s`)

// readHeader returns a picture's size and format without decoding it.
func readHeader(file *os.File) (image.Point, string, error) {
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(buffered.Size()) // a short file gives what it has
	if match := netpbmHeader.FindSubmatch(start); match != nil {
		width, _ := strconv.Atoi(string(match[1]))
		height, _ := strconv.Atoi(string(match[2]))
		return image.Pt(width, height), "netpbm", nil
	}
	if order := tiffOrders[string(start[:min(4, len(start))])]; order != nil {
		size, err := tiffSize(file, order)
		return size, "tiff", err
	}
	config, format, err := image.DecodeConfig(buffered)
	switch {
	case errors.Is(err, image.ErrFormat) || format == "gif":
		return image.Point{}, "", errors.New("not a PNG, JPEG, BMP, TIFF, WebP, PPM or PGM picture")
	case err != nil:
		return image.Point{}, "", fmt.Errorf("cannot read the picture's header: %w", err)
	}
	return image.Pt(config.Width, config.Height), format, nil
}

// ReadPair reads two pictures as [ReadGray] does, both at once, and checks that they are of one size.
// 16-bit pictures that use no more than 14 bits are brightened, both alike.
func ReadPair(firstPath, secondPath string) (first, second *image.Gray, err error) {
	var pictures [2]gocv.Mat
	var failures [2]error
	var reading sync.WaitGroup
	paths := [2]string{firstPath, secondPath}
	for i, path := range paths {
		reading.Go(func() { pictures[i], failures[i] = decodePicture(path) })
	}
	reading.Wait()
	for i, failure := range failures {
		if failure != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", Name(paths[i]), failure))
		} else {
			defer pictures[i].Close()
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if a, b := sizeOf(pictures[0]), sizeOf(pictures[1]); a != b {
		return nil, nil, fmt.Errorf("%w: %s is %d×%d and %s is %d×%d", ErrSizeChanged, firstPath, a.X, a.Y, secondPath, b.X, b.Y)
	}
	white := whiteFor(max(brightestOf(pictures[0]), brightestOf(pictures[1])))
	reading.Go(func() { second = grayOf(pictures[1], white) })
	first = grayOf(pictures[0], white)
	reading.Wait()
	return first, second, nil
}
