package av

/*
#include <stdlib.h>
#include <libavutil/avutil.h>
#include <libavutil/dict.h>
*/
import "C"

import (
	"errors"
	"math"
	"time"
	"unsafe"
)

// noTime is AV_NOPTS_VALUE, which cgo cannot translate.
const noTime = math.MinInt64

var nanoseconds = C.AVRational{1, C.int(time.Second)}

func duration(ticks C.int64_t, base C.AVRational) time.Duration {
	return time.Duration(C.av_rescale_q(ticks, base, nanoseconds))
}

func errorOf(status C.int) error {
	var text [128]C.char
	C.av_strerror(status, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// arena makes the arguments of C calls, and frees them together.
type arena []func()

func (a *arena) text(s string) *C.char {
	text := C.CString(s)
	*a = append(*a, func() { C.free(unsafe.Pointer(text)) })
	return text
}

// options parses "key;value|key;value", the form that OpenCV takes too.
func (a *arena) options(s string) **C.AVDictionary {
	dictionary := new(*C.AVDictionary)
	C.av_dict_parse_string(dictionary, a.text(s), a.text(";"), a.text("|"), 0)
	*a = append(*a, func() { C.av_dict_free(dictionary) })
	return dictionary
}

func (a *arena) free() {
	for _, free := range *a {
		free()
	}
}
