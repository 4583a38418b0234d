package main

import (
	"fmt"
	"slices"
	"strings"
)

// x86 is AVX2 or AVX-512. AX holds the kernel, CX the column, SI the row and DI the aligned frame; BX and DX are scratch.
type x86 struct{ wide bool }

var avx2, avx512 = x86{wide: false}, x86{wide: true}

func either[T any](t x86, narrow, wide T) T {
	if t.wide {
		return wide
	}
	return narrow
}

func (t x86) name() string          { return either(t, "AVX2", "AVX512") }
func (t x86) lanes() int            { return either(t, 8, 16) }
func (t x86) registers() int        { return either(t, 16, 32) }
func (t x86) isMask(n *node) bool   { return t.wide && (n.op == "less" || n.op == "iless") }
func (t x86) vector(r int) string   { return fmt.Sprint(either(t, "Y", "Z"), r) }
func (t x86) stack(slot int) string { return fmt.Sprintf("%d(DI)", slot) }

// The first slots of the frame hold the column at which a row ends, and the row while SI is lent.
const endSlot, rowSlot, loopSlots = 0, 8, 16

// lent are the registers that hold a row's address only within the loop along it.
var lent = []string{"DX", "SI", "AX"}

// rowRegisters takes all that the loop can spare, as fetching an address from the stack delays a vector's load.
func (t x86) rowRegisters(loop []*node) []string {
	registers := []string{"R8", "R9", "R10", "R11", "R12", "R13", "R14", "BP"}
	addUnless := func(register string, ops ...string) {
		if !slices.ContainsFunc(loop, func(n *node) bool { return slices.Contains(ops, n.op) }) {
			registers = append(registers, register)
		}
	}
	addUnless("R15", "const", "table") // a shared library reaches its data through it
	addUnless("DX", "runs")
	addUnless("SI", "y")
	addUnless("AX", "runs", "setting")
	return registers
}

func (t x86) expand(g *graph, n node) *node {
	a, b := n.args[0], n.args[1]
	switch {
	case n.op == "byteDistance":
		difference := g.apply("subBytes", g.apply("maxBytes", a, b), g.apply("minBytes", a, b))
		return g.apply("dotWords", g.apply("dotBytes", difference, g.int(0x01010101)), g.int(0x00010001))
	case n.op == "weighPair":
		return g.apply("dotBytes", a, b)
	case n.op == "deinterleave" && t.wide:
		return g.apply("permute2", a, b, g.intern(node{op: "table", dx: 4, dy: 2 * n.imm}))
	case n.op == "deinterleave":
		return g.apply("sortQuarters", g.applyWith("shuffle", []int{0x88, 0xdd}[n.imm], a, b))
	}
	return g.intern(n)
}

func (t x86) forms(n *node) []form {
	unary := func(op string) []form { return []form{{text: op + " {a}, {d}", memory: 'a'}} }
	binary := func(op string) []form { return []form{{text: op + " {b}, {a}, {d}", memory: 'b'}} }
	commutative := func(op string) []form { return append(binary(op), form{text: op + " {a}, {b}, {d}", memory: 'a'}) }
	fused := func(op string) []form {
		return []form{
			{text: op + "231PS {b}, {a}, {d}", tied: 'c', memory: 'b'},
			{text: op + "231PS {a}, {b}, {d}", tied: 'c', memory: 'a'},
			{text: op + "213PS {c}, {b}, {d}", tied: 'a', memory: 'c'},
			{text: op + "213PS {c}, {a}, {d}", tied: 'b', memory: 'c'},
			{text: op + "132PS {b}, {c}, {d}", tied: 'a', memory: 'b'},
			{text: op + "132PS {a}, {c}, {d}", tied: 'b', memory: 'a'},
		}
	}
	half := []string{"L", "H"}[n.imm&1]
	return map[string][]form{
		"add": commutative("VADDPS"), "sub": binary("VSUBPS"), "mul": commutative("VMULPS"),
		"min": commutative("VMINPS"), "max": commutative("VMAXPS"),
		"fma": fused("VFMADD"), "fms": fused("VFMSUB"), "fnma": fused("VFNMADD"),
		"rcp": unary(either(t, "VRCPPS", "VRCP14PS")), "rsqrt": unary(either(t, "VRSQRTPS", "VRSQRT14PS")),
		"floor":   unary(either(t, "VROUNDPS $9,", "VRNDSCALEPS $9,")),
		"toFloat": unary("VCVTDQ2PS"), "truncate": unary("VCVTTPS2DQ"), "round": unary("VCVTPS2DQ"),
		"iadd": commutative("VPADDD"), "isub": binary("VPSUBD"), "imul": commutative("VPMULLD"),
		"imin": commutative("VPMINSD"), "imax": commutative("VPMAXSD"),
		"and": commutative("VANDPS"), "or": commutative("VORPS"), "xor": commutative("VXORPS"),
		"shl": {{text: "VPSLLD ${i}, {a}, {d}"}}, "shr": {{text: "VPSRAD ${i}, {a}, {d}"}},
		"less": binary("VCMPPS $1,"), "iless": {{text: "VPCMPGTD {a}, {b}, {d}", memory: 'a'}},
		"pick":     {{text: either(t, "VBLENDVPS {a}, {b}, {c}, {d}", "VBLENDMPS {b}, {c}, {a}, {d}"), memory: 'b'}},
		"minBytes": commutative("VPMINUB"), "maxBytes": commutative("VPMAXUB"), "subBytes": binary("VPSUBB"),
		"dotBytes": binary("VPMADDUBSW"), "dotWords": binary("VPMADDWD"),
		"zip32": binary("VUNPCK" + half + "PS"), "zip64": binary("VUNPCK" + half + "PD"),
		"permute":  {{text: "VPERMPS {a}, {b}, {d}", memory: 'a'}},
		"permute2": {{text: "VPERMT2PS {b}, {c}, {d}", tied: 'a', memory: 'b'}},
		"shuffle":  binary("VSHUFPS ${i},"), "sortQuarters": unary("VPERMPD $0xd8,"),
	}[n.op]
}

func (t x86) instruction(f *function, how form, n *node, inputs []operand, result int) {
	register := func(n *node, r int) string {
		if t.isMask(n) {
			return fmt.Sprint("K", r+1)
		}
		return t.vector(r)
	}
	replacements := []string{"{d}", register(n, result), "{i}", fmt.Sprint(n.imm)}
	for i, input := range inputs {
		text := register(input.node, input.register)
		if input.inMemory && input.node.isLeaf() {
			text = t.address(f, input.node)
		} else if input.inMemory {
			text = t.stack(input.slot)
		}
		replacements = append(replacements, "{"+"abc"[i:i+1]+"}", text)
	}
	f.emit("%s", strings.NewReplacer(replacements...).Replace(how.text))
}

func (t x86) rowRegister(f *function, r *row) string {
	if r.register != "" {
		return r.register
	}
	f.emit("MOVQ %s, BX", t.stack(r.slot))
	return "BX"
}

func (t x86) address(f *function, n *node) string {
	return fmt.Sprintf("%d(%s)(CX*%d)", n.displacement(), t.rowRegister(f, f.row(n)), 1<<n.plane.columnShift())
}

func (t x86) leaf(f *function, n *node, register int) {
	to := t.vector(register)
	switch n.op {
	case "load":
		op := "VMOVUPS"
		if n.plane.bytes {
			op = map[string]string{"At": "VPMOVZXBD", "Fine": "VPMOVZXWD"}[n.plane.access]
		}
		f.emit("%s %s, %s", op, t.address(f, n), to)
	case "const":
		f.emit("VBROADCASTSS %s, %s", f.data.symbol(n.words(1)), to)
	case "table":
		f.emit("VMOVUPS %s, %s", f.data.symbol(n.words(t.lanes())), to)
	case "setting":
		base := "AX"
		if n.field.pointer >= 0 {
			base = "BX"
			f.emit("MOVQ %d(AX), BX", n.field.pointer)
		}
		f.emit("VBROADCASTSS %d(%s), %s", n.field.offset, base, to)
	default:
		from := map[string]string{"lane0": "CX", "y": "SI"}[n.op]
		if !t.wide {
			f.emit("VMOVD %s, X%d", from, register)
			from = fmt.Sprint("X", register)
		}
		f.emit("VPBROADCASTD %s, %s", from, to)
	}
}

// rowsAhead is how far below itself a warp asks for the cache to be filled. In a large frame, cut into strips,
// the processor does not foresee those rows. A gather of single pixels loses more by asking than it gains.
const rowsAhead = 8

func (t x86) runs(f *function, n *node, slot, register int) {
	f.emit("MOVQ %d(AX), DX", n.plane.offset+refOrigin)
	for quarter := range t.lanes() / 4 {
		index := t.stack(slot + 16*quarter + 4*n.imm)
		if n.plane.warps && n.imm < 2 && quarter%2 == 0 {
			f.emit("IMUL3L $%d, %d(AX), BX", rowsAhead+n.imm, n.plane.offset+refPitch)
			f.emit("ADDL %s, BX", index)
			f.emit("PREFETCHT1 (DX)(BX*4)")
		}
		f.emit("MOVLQSX %s, BX", index)
		if to := t.vector(register); quarter == 0 {
			f.emit("VMOVUPS (DX)(BX*4), X%d", register)
		} else {
			f.emit("%s $%d, (DX)(BX*4), %s, %s", either(t, "VINSERTF128", "VINSERTF32X4"), quarter, to, to)
		}
	}
}

func (t x86) write(f *function, n *node, register int) {
	f.emit("VMOVUPS %s, %s", t.vector(register), t.address(f, n))
}

func (t x86) move(f *function, from, to int) { f.emit("VMOVAPS %s, %s", t.vector(from), t.vector(to)) }

func (t x86) spill(f *function, register, slot int) {
	f.emit("VMOVAPS %s, %s", t.vector(register), t.stack(slot))
}

func (t x86) reload(f *function, slot, register int) {
	f.emit("VMOVAPS %s, %s", t.stack(slot), t.vector(register))
}

func (t x86) begin(f *function) {
	f.emit("MOVQ k+0(FP), AX")
	f.emit("MOVQ region+8(FP), DX")
	f.emit("MOVQ %d(DX), SI", regionY0)
	f.emit("LEAQ 63(SP), DI")
	f.emit("ANDQ $-64, DI")
	f.emit("MOVQ %d(DX), BX", regionX1)
	f.emit("MOVQ BX, %s", t.stack(endSlot))
}

func (t x86) findRow(f *function, r *row) {
	f.emit("MOVQ %d(AX), BX", r.plane.offset+refRows)
	entry := fmt.Sprintf("%d(BX)(SI*8)", 8*r.dy)
	switch r.plane.access {
	case "Fine":
		f.emit("LEAQ (BX)(SI*8), BX")
	case "Coarse":
		f.emit("MOVQ SI, DX")
		if r.dy == 1 { // the next nearest to row y is the nearest to y − 2 if that is even, or else to y + 2
			f.emit("ANDQ $1, DX")
			f.emit("LEAQ -2(SI)(DX*4), DX")
		}
		f.emit("SARQ $1, DX")
		entry = "(BX)(DX*8)"
	}
	to := r.register
	if to == "" || slices.Contains(lent, to) {
		to = "BX"
		defer f.emit("MOVQ BX, %s", t.stack(r.slot))
	}
	f.emit("MOVQ %s, %s", entry, to)
	f.emit("ADDQ %d(AX), %s", r.plane.offset+refOrigin, to)
}

func (t x86) beginRow(f *function) {
	f.emit("MOVQ region+8(FP), DX")
	f.emit("MOVQ %d(DX), CX", regionX0)
	for _, r := range f.rows {
		if r.register == "SI" {
			f.emit("MOVQ SI, %s", t.stack(rowSlot))
		}
		if slices.Contains(lent, r.register) {
			f.emit("MOVQ %s, %s", t.stack(r.slot), r.register)
		}
	}
}

func (t x86) endRow(f *function) {
	f.emit("ADDQ $%d, CX", t.lanes())
	f.emit("CMPQ CX, %s", t.stack(endSlot))
	f.emit("JLT vector")
	f.emit("MOVQ region+8(FP), DX")
	for _, r := range f.rows {
		if from, taken := map[string]string{"SI": t.stack(rowSlot), "AX": "k+0(FP)"}[r.register]; taken {
			f.emit("MOVQ %s, %s", from, r.register)
		}
		if slices.Contains(lent, r.register) {
			r.register = ""
		}
	}
}

func (t x86) fillMargins(f *function, outputs []*row) {
	side := func(name string, from, to int) {
		f.emit("JNE %s", name)
		for _, r := range outputs {
			base := t.rowRegister(f, r)
			f.emit("VBROADCASTSS %d(%s)(CX*4), %s", from, base, t.vector(0))
			for offset := 0; offset < 64; offset += 4 * t.lanes() {
				f.emit("VMOVUPS %s, %d(%s)(CX*4)", t.vector(0), to+offset, base)
			}
		}
		f.label(name)
	}
	f.emit("MOVQ %d(DX), CX", regionX0)
	f.emit("CMPQ CX, %d(DX)", regionLeft)
	side("leftDone", 0, -64)
	f.emit("MOVQ %d(DX), CX", regionX1)
	f.emit("CMPQ CX, %d(DX)", regionRight)
	side("rightDone", -4, 0)
}

func (t x86) end(f *function) {
	f.emit("INCQ SI")
	f.emit("CMPQ SI, %d(DX)", regionY1)
	f.emit("JLT row")
	f.emit("VZEROUPPER")
	f.emit("RET")
}
