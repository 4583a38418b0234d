package idx

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"
)

const sample = "\x00\x00\x08\x02\x00\x00\x00\x02\x00\x00\x00\x03abcdef"

func zipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return buffer.String()
}

func TestReadsPlainAndCompressed(t *testing.T) {
	for _, file := range []string{sample, zipped(sample)} {
		array, err := Read(strings.NewReader(file))
		if err != nil || !slices.Equal(array.Dims, []int{2, 3}) || string(array.Data) != "abcdef" {
			t.Errorf("got %v, %v", array, err)
		}
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	damaged := []byte(zipped(sample))
	damaged[len(damaged)-5]++
	for file, want := range map[string]string{
		"":                                 "not an idx file",
		"<html>":                           "not an idx file",
		sample[:9]:                         "truncated header",
		sample[:15]:                        "3 of 6 bytes",
		sample + "g":                       "longer",
		string(damaged):                    "checksum",
		"\x00\x00\x0d\x01":                 "not unsigned bytes",
		"\x00\x00\x08\x01\x00\x00\x00\x00": "empty",
		"\x00\x00\x08\x03" + strings.Repeat("\xff", 12): "limit",
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(zipped(sample)))
	f.Fuzz(func(t *testing.T, file []byte) {
		array, err := Read(bytes.NewReader(file))
		size := 1
		for _, dim := range array.Dims {
			size *= dim
		}
		if err == nil && size != len(array.Data) {
			t.Errorf("dimensions %v for %d bytes", array.Dims, len(array.Data))
		}
	})
}
