package hdf5

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

const check = `
import h5py, sys
n = int(sys.argv[2])
with h5py.File(sys.argv[1], "r+") as f:
    assert list(f) == sorted(f"m{i}" for i in range(n))
    for i in range(n):
        m = f[f"m{i}"]
        assert m.dtype == "float32" and m[:].tolist() == [[i, -1, 2], [3, 4, 0.5]], m[:]
    f["added"] = [1]
`

func TestH5pyReadsAndExtendsTheFile(t *testing.T) {
	for _, n := range []int{1, 64, 1000} {
		file, err := os.Create(filepath.Join(t.TempDir(), "a.h5"))
		if err != nil {
			t.Fatal(err)
		}
		layout, names := Layout{Rows: 2, Columns: 3}, make([]string, n)
		for i := n - 1; i >= 0; i-- {
			names[i] = fmt.Sprint("m", i)
			if _, err := layout.WriteMatrix(file, i, []float32{float32(i), -1, 2, 3, 4, 0.5}, nil); err != nil {
				t.Fatal(err)
			}
		}
		if err := layout.Finish(file, names); err != nil {
			t.Fatal(err)
		}
		_ = file.Close()
		if out, err := exec.Command("/usr/bin/python3", "-c", check, file.Name(), strconv.Itoa(n)).CombinedOutput(); err != nil {
			t.Fatalf("%d matrices (this test needs python3-h5py): %v\n%s", n, err, out)
		}
	}
}
