package main

import (
	"fmt"
	"strings"
)

// neon is arm64. R0 holds the kernel, R1 the region, R2 the column, R3 the row and R4 the aligned frame; R5 and R6 are scratch.
// Go's assembler lacks most vector arithmetic, so that is written as words, with the mnemonic beside each.
type neon struct{}

func (neon) name() string      { return "NEON" }
func (neon) lanes() int        { return 4 }
func (neon) registers() int    { return 32 }
func (neon) isMask(*node) bool { return false }
func (neon) rowRegisters([]*node) []string {
	return strings.Fields("R7 R8 R9 R10 R11 R12 R13 R14 R15 R16 R17 R19 R20 R21 R22 R23 R24 R25 R26")
}

func (neon) expand(g *graph, n node) *node {
	a, b := n.args[0], n.args[1]
	switch n.op {
	case "rcp": // the estimates have 8 bits, and one Newton step doubles that
		estimate := g.apply("rcpEstimate", a)
		return g.apply("mul", estimate, g.apply("rcpStep", a, estimate))
	case "rsqrt":
		estimate := g.apply("rsqrtEstimate", a)
		return g.apply("mul", estimate, g.apply("rsqrtStep", g.apply("mul", a, estimate), estimate))
	case "fms":
		return g.apply("fma", a, b, g.apply("negate", n.args[2]))
	case "weighPair":
		low, high := g.apply("and", a, g.int(0xff)), g.applyWith("shr", 8, a)
		return g.apply("iadd", g.apply("imul", low, g.int(int32(b.imm&0xff))), g.apply("imul", high, g.int(int32(b.imm>>8))))
	case "byteDistance":
		return g.apply("sumWords", g.apply("sumBytes", g.apply("differBytes", a, b)))
	}
	return g.intern(n)
}

// forms name the operands in the order of their fields in the word: Rd, Rn, Rm.
func (neon) forms(n *node) []form {
	unary := func(op string, word uint32) []form { return []form{{text: op + " {d}, {a}", word: word}} }
	binary := func(op string, word uint32) []form { return []form{{text: op + " {d}, {a}, {b}", word: word}} }
	reversed := func(op string, word uint32) []form { return []form{{text: op + " {d}, {b}, {a}", word: word}} }
	fused := func(op string, word uint32) []form {
		return []form{{text: op + " {d}, {a}, {b}", word: word, tied: 'c'}}
	}
	second, shift := fmt.Sprint(1+n.imm), uint32(n.imm)
	upper := uint32(n.imm&1) << 14
	return map[string][]form{
		"add": binary("fadd.4s", 0x4e20d400), "sub": binary("fsub.4s", 0x4ea0d400), "mul": binary("fmul.4s", 0x6e20dc00),
		"min": binary("fmin.4s", 0x4ea0f400), "max": binary("fmax.4s", 0x4e20f400), "negate": unary("fneg.4s", 0x6ea0f800),
		"fma": fused("fmla.4s", 0x4e20cc00), "fnma": fused("fmls.4s", 0x4ea0cc00),
		"rcpEstimate": unary("frecpe.4s", 0x4ea1d800), "rcpStep": binary("frecps.4s", 0x4e20fc00),
		"rsqrtEstimate": unary("frsqrte.4s", 0x6ea1d800), "rsqrtStep": binary("frsqrts.4s", 0x4ea0fc00),
		"floor": unary("frintm.4s", 0x4e219800), "toFloat": unary("scvtf.4s", 0x4e21d800),
		"truncate": unary("fcvtzs.4s", 0x4ea1b800), "round": unary("fcvtns.4s", 0x4e21a800),
		"iadd": binary("add.4s", 0x4ea08400), "isub": binary("sub.4s", 0x6ea08400), "imul": binary("mul.4s", 0x4ea09c00),
		"imin": binary("smin.4s", 0x4ea06c00), "imax": binary("smax.4s", 0x4ea06400),
		"and": binary("and.16b", 0x4e201c00), "or": binary("orr.16b", 0x4ea01c00), "xor": binary("eor.16b", 0x6e201c00),
		"shl":  {{text: "shl.4s {d}, {a}, #{i}", word: 0x4f005400 | (32+shift)<<16}},
		"shr":  {{text: "sshr.4s {d}, {a}, #{i}", word: 0x4f000400 | (64-shift)<<16}},
		"less": reversed("fcmgt.4s", 0x6ea0e400), "iless": reversed("cmgt.4s", 0x4ea03400),
		"pick": {
			{text: "bsl.16b {d}, {b}, {c}", word: 0x6e601c00, tied: 'a'},
			{text: "bit.16b {d}, {b}, {a}", word: 0x6ea01c00, tied: 'c'},
			{text: "bif.16b {d}, {c}, {a}", word: 0x6ee01c00, tied: 'b'},
		},
		"differBytes": binary("uabd.16b", 0x6e207400),
		"sumBytes":    unary("uaddlp.8h", 0x6e202800), "sumWords": unary("uaddlp.4s", 0x6e602800),
		"zip32": binary("zip"+second+".4s", 0x4e803800|upper), "zip64": binary("zip"+second+".2d", 0x4ec03800|upper),
		"deinterleave": binary("uzp"+second+".4s", 0x4e801800|upper), "permute": binary("tbl.16b", 0x4e000000),
	}[n.op]
}

func (neon) instruction(f *function, how form, n *node, inputs []operand, result int) {
	registers := map[byte]int{'d': result}
	for i, input := range inputs {
		registers["abc"[i]] = input.register
	}
	word, text := how.word, strings.ReplaceAll(how.text, "{i}", fmt.Sprint(n.imm))
	for _, position := range []int{0, 5, 16} {
		if before, after, found := strings.Cut(text, "{"); found {
			word |= uint32(registers[after[0]]) << position
			text = fmt.Sprintf("%sv%d%s", before, registers[after[0]], after[2:])
		}
	}
	f.emit("WORD $0x%08x // %s", word, text)
}

func (neon) rowRegister(f *function, r *row) string {
	if r.register != "" {
		return r.register
	}
	f.emit("MOVD %d(R4), R5", r.slot)
	return "R5"
}

func (t neon) address(f *function, n *node) string {
	f.emit("ADD R2<<%d, %s, R5", n.plane.columnShift(), t.rowRegister(f, f.row(n)))
	return fmt.Sprintf("%d(R5)", n.displacement())
}

func (t neon) leaf(f *function, n *node, r int) {
	switch n.op {
	case "load":
		shift := n.plane.columnShift()
		if !n.plane.bytes {
			f.emit("FMOVQ %s, F%d", t.address(f, n), r)
			return
		}
		f.emit("%s %s, F%d", []string{"FMOVS", "FMOVD"}[shift], t.address(f, n), r)
		if shift == 0 {
			f.emit("VUXTL V%d.B8, V%d.H8", r, r)
		}
		f.emit("VUXTL V%d.H4, V%d.S4", r, r)
	case "const":
		f.emit("MOVD $%s, R5", f.data.symbol(n.words(1)))
		f.emit("VLD1R (R5), [V%d.S4]", r)
	case "table":
		words := n.words(t.lanes())
		if n.dx == 1 { // it serves a permute, which counts in bytes here
			for i := range words {
				words[i] = words[i]*0x04040404 + 0x03020100
			}
		}
		f.emit("MOVD $%s, R5", f.data.symbol(words))
		f.emit("FMOVQ (R5), F%d", r)
	case "setting":
		base := "R0"
		if n.field.pointer >= 0 {
			base = "R5"
			f.emit("MOVD %d(R0), R5", n.field.pointer)
		}
		f.emit("ADD $%d, %s, R5", n.field.offset, base)
		f.emit("VLD1R (R5), [V%d.S4]", r)
	default:
		f.emit("VDUP %s, V%d.S4", map[string]string{"lane0": "R2", "y": "R3"}[n.op], r)
	}
}

func (neon) runs(f *function, n *node, slot, register int) {
	f.emit("MOVD %d(R0), R6", n.plane.offset+refOrigin)
	f.emit("MOVW %d(R4), R5", slot+4*n.imm)
	f.emit("ADD R5<<2, R6, R5")
	f.emit("FMOVQ (R5), F%d", register)
}

func (t neon) write(f *function, n *node, register int) {
	f.emit("FMOVQ F%d, %s", register, t.address(f, n))
}
func (neon) move(f *function, from, to int)         { f.emit("VMOV V%d.B16, V%d.B16", from, to) }
func (neon) spill(f *function, register, slot int)  { f.emit("FMOVQ F%d, %d(R4)", register, slot) }
func (neon) reload(f *function, slot, register int) { f.emit("FMOVQ %d(R4), F%d", slot, register) }

func (neon) begin(f *function) {
	f.emit("MOVD k+0(FP), R0")
	f.emit("MOVD region+8(FP), R1")
	f.emit("MOVD %d(R1), R3", regionY0)
	f.emit("ADD $16, RSP, R4") // past the saved link register
}

func (neon) findRow(f *function, r *row) {
	switch r.plane.access {
	case "Coarse": // as on x86
		f.emit("ADD $%d, R3, R6", -2*r.dy)
		if r.dy == 1 {
			f.emit("AND $1, R3, R5")
			f.emit("ADD R5<<2, R6")
		}
		f.emit("ASR $1, R6")
	case "Fine":
		f.emit("ADD $%d, R3, R6", r.dy)
		f.emit("ADD R3, R6")
	default:
		f.emit("ADD $%d, R3, R6", r.dy)
	}
	f.emit("MOVD %d(R0), R5", r.plane.offset+refRows)
	f.emit("MOVD (R5)(R6<<3), R6")
	f.emit("MOVD %d(R0), R5", r.plane.offset+refOrigin)
	if r.register != "" {
		f.emit("ADD R5, R6, %s", r.register)
	} else {
		f.emit("ADD R6, R5")
		f.emit("MOVD R5, %d(R4)", r.slot)
	}
}

func (neon) beginRow(f *function) { f.emit("MOVD %d(R1), R2", regionX0) }

func (t neon) endRow(f *function) {
	f.emit("ADD $%d, R2", t.lanes())
	f.emit("MOVD %d(R1), R5", regionX1)
	f.emit("CMP R5, R2")
	f.emit("BLT vector")
}

func (t neon) fillMargins(f *function, outputs []*row) {
	side := func(name string, from, to int) {
		f.emit("BNE %s", name)
		for _, r := range outputs {
			f.emit("ADD R2<<2, %s, R5", t.rowRegister(f, r))
			f.emit("MOVW %d(R5), R6", from)
			f.emit("VDUP R6, V0.S4")
			for offset := 0; offset < 64; offset += 16 {
				f.emit("FMOVQ F0, %d(R5)", to+offset)
			}
		}
		f.label(name)
	}
	f.emit("MOVD %d(R1), R2", regionX0)
	f.emit("MOVD %d(R1), R5", regionLeft)
	f.emit("CMP R5, R2")
	side("leftDone", 0, -64)
	f.emit("MOVD %d(R1), R2", regionX1)
	f.emit("MOVD %d(R1), R5", regionRight)
	f.emit("CMP R5, R2")
	side("rightDone", -4, 0)
}

func (neon) end(f *function) {
	f.emit("ADD $1, R3")
	f.emit("MOVD %d(R1), R5", regionY1)
	f.emit("CMP R5, R3")
	f.emit("BLT row")
	f.emit("RET")
}
