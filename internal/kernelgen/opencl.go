package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
)

// openCLPrelude states the calling convention, which internal/opencl follows.
const openCLPrelude = `// Each kernel takes a buffer of settings, the index of its first, and the last column and row of its size.
// Then, for each plane in the order of its Uses, it takes a buffer of rows with no padding and two numbers:
//
//   At                     the shift of every read
//   Fine, Coarse, Gather   the plane's last column and row
//   Set                    the index of the first pixel, and 0

// Each operation rounds as its Go source does. A search can magnify the last bit into another vector.
#pragma OPENCL FP_CONTRACT OFF

int nearest(int x, int y, int2 last) { return min(max(y, 0), last.y) * (last.x + 1) + min(max(x, 0), last.x); }

int byteDistance(int a, int b) {
	int4 d = convert_int4(abs_diff(as_uchar4(a), as_uchar4(b)));
	return d.x + d.y + d.z + d.w;
}
`

// openCLForms spell the operations. Integers wrap in Go, which in C only unsigned ones do.
var openCLForms = map[string]string{
	"x": "x", "y": "y", "pick": "{a} ? {b} : {c}",

	"add": "{a} + {b}", "sub": "{a} - {b}", "mul": "{a} * {b}", "min": "fmin({a}, {b})", "max": "fmax({a}, {b})",
	"rcp": "1.0f / {a}", "rsqrt": "1.0f / sqrt({a})", "floor": "floor({a})", "less": "{a} < {b}",

	"iadd": "(uint){a} + {b}", "isub": "(uint){a} - {b}", "imul": "(uint){a} * {b}", "imin": "min({a}, {b})", "imax": "max({a}, {b})",
	"and": "{a} & {b}", "or": "{a} | {b}", "xor": "{a} ^ {b}", "shl": "(uint){a} << {i}", "shr": "{a} >> {i}",
	"iless": "{a} < {b}", "byteDistance": "byteDistance({a}, {b})",
	"weighPair": "({a} & 255) * ({b} & 255) + ({a} >> 8) * ({b} >> 8)",

	"toFloat": "(float){a}", "truncate": "convert_int_sat({a})", "round": "convert_int_sat(rint({a}))",
	"bits": "as_int({a})", "fromBits": "as_float({a})",
}

// settings returns the settings that the kernel reads.
func (k *kernel) settings() []*node {
	return slices.DeleteFunc(slices.Clone(k.nodes), func(n *node) bool { return n.op != "setting" })
}

// openCL writes each kernel as a function of one pixel.
func openCL(kernels []*kernel) string {
	var out strings.Builder
	out.WriteString(header + openCLPrelude)
	for _, k := range kernels {
		fmt.Fprintf(&out, "\nkernel void %s(global const int *restrict settings, int first, int2 last", k.name)
		for _, p := range k.planes {
			fmt.Fprintf(&out, ",\n\t\tglobal %s *restrict %s, int2 %[2]s_at", k.elementType(p), p.identifier())
		}
		out.WriteString(") {\n\tint x = get_global_id(0), y = get_global_id(1);\n\tif (x > last.x || y > last.y) return;\n")
		names := map[*node]string{}
		for i, n := range k.nodes {
			switch n.op {
			case "const":
				names[n] = n.literal()
			case "write":
				fmt.Fprintf(&out, "\t%s[%[1]s_at.x + y * (last.x + 1) + x] = %s;\n", n.plane.identifier(), names[n.args[0]])
			default:
				names[n] = fmt.Sprint("t", i)
				fmt.Fprintf(&out, "\t%s %s = %s;\n", n.cType(), names[n], k.expression(n, names))
			}
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func (u *planeUse) identifier() string {
	return strings.NewReplacer(".", "_", "[", "", "]", "").Replace(u.path)
}

func (k *kernel) elementType(p *planeUse) string {
	element := "float"
	if p.bytes {
		element = "uchar"
	} else if slices.ContainsFunc(k.nodes, func(n *node) bool { return n.plane == p && n.integer }) {
		element = "int"
	}
	if p.access == "Set" {
		return element
	}
	return "const " + element
}

func (n *node) cType() string {
	switch {
	case n.op == "less" || n.op == "iless":
		return "bool"
	case n.integer:
		return "int"
	}
	return "float"
}

func (n *node) literal() string {
	switch {
	case !n.integer:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(n.imm))), 'e', -1, 32) + "f"
	case int32(n.imm) < 0:
		return fmt.Sprintf("as_int(%#xu)", n.imm)
	}
	return strconv.Itoa(n.imm)
}

func (k *kernel) expression(n *node, names map[*node]string) string {
	switch n.op {
	case "setting":
		return fmt.Sprintf("as_%s(settings[first + %d]) /* %s */", n.cType(), slices.Index(k.settings(), n), n.field.path)
	case "read", "gather":
		return n.plane.read(n.dx, n.dy, names[n.args[0]], names[n.args[1]])
	}
	form, known := openCLForms[n.op]
	if !known {
		log.Fatalf("%s: OpenCL has no form for %s", k.name, n.op)
	}
	return strings.NewReplacer("{a}", names[n.args[0]], "{b}", names[n.args[1]], "{c}", names[n.args[2]], "{i}", strconv.Itoa(n.imm)).Replace(form)
}

// read spells a read at an offset from the kernel's own pixel, or for a gather from (x, y).
func (u *planeUse) read(dx, dy int, x, y string) string {
	name := u.identifier()
	pixel := func(x, y string) string { return fmt.Sprintf("%s[nearest(%s, %s, %[1]s_at)]", name, x, y) }
	plus := func(base string, offset int) string {
		if offset == 0 {
			return base
		}
		return fmt.Sprintf("%s%+d", base, offset)
	}
	switch u.access {
	case "Gather":
		if dx > 0 {
			x = fmt.Sprintf("add_sat(%s, %d)", x, dx)
		}
		return pixel(x, y)
	case "Coarse":
		halve := [2]string{"%s>>1", "(%s>>1)+(%[1]s&1)*2-1"}
		return pixel(fmt.Sprintf(halve[dx], "x"), fmt.Sprintf(halve[dy], "y"))
	case "Fine":
		if u.bytes {
			return pixel(plus("2*x", dx), plus("2*y", dy)) + " | " + pixel(plus("2*x", dx+1), plus("2*y", dy)) + " << 8"
		}
		return pixel(plus("2*x", dx), plus("2*y", dy))
	}
	return fmt.Sprintf("%s[nearest(%s+%[1]s_at.x, %[3]s+%[1]s_at.y, last)]", name, plus("x", dx), plus("y", dy))
}
