package main

import (
	"fmt"
	"go/format"
	"log"
	"strings"
)

func goFile(constraint, pkg, imports, body string) string {
	text, err := format.Source(fmt.Appendf(nil, "%s%spackage %s\n\nimport (%s\"github.com/adaflow/adaflow/internal/plane\")\n%s", header, constraint, pkg, imports, body))
	if err != nil {
		log.Fatal(err)
	}
	return string(text)
}

// portableGlue writes the methods that make each kernel a plane.Kernel, and a list of them all.
func portableGlue(pkg string, kernels []*kernel) string {
	var out strings.Builder
	out.WriteString("\n// OpenCL is the source of every kernel in OpenCL C, each under the name of its type.\n//\n//go:embed generated.cl\nvar OpenCL string\n")
	out.WriteString("\n// All returns a blank kernel of each kind.\nfunc All() []plane.Kernel {\nreturn []plane.Kernel{\n")
	for _, k := range kernels {
		fmt.Fprintf(&out, "new(%s),\n", k.name)
	}
	out.WriteString("}\n}\n")
	for _, k := range kernels {
		outputs := ""
		fmt.Fprintf(&out, "\n// Uses implements [plane.Kernel].\nfunc (k *%s) Uses() []plane.Use {\nreturn []plane.Use{\n", k.name)
		for _, p := range k.planes {
			size := 4
			if p.bytes {
				size = 1
			}
			fmt.Fprintf(&out, "{Ref: &%s.Ref, Access: plane.%s, PixelSize: %d, ReachX: %d, ReachY: %d},\n", p.path, p.access, size, p.reachX, p.reachY)
			if p.access == "Set" {
				outputs += ", &" + p.path + ".Ref"
			}
		}
		fmt.Fprintf(&out, "}\n}\n\n// Run implements [plane.Kernel].\nfunc (k *%s) Run(set plane.InstructionSet, region *plane.Region) {\n", k.name)
		fmt.Fprintf(&out, "if !k.vector(set, region) {\nregion.Each(k.pixel%s)\n}\n}\n", outputs)
		fmt.Fprintf(&out, "\n// Words implements [plane.Kernel].\nfunc (k *%s) Words() []unsafe.Pointer {\nreturn []unsafe.Pointer{\n", k.name)
		for _, setting := range k.settings() {
			fmt.Fprintf(&out, "unsafe.Pointer(&%s),\n", setting.field.path)
		}
		out.WriteString("}\n}\n")
	}
	return goFile("", pkg, "\n_ \"embed\"\n\"unsafe\"\n\n", out.String())
}

func assemblyName(k *kernel, t target) string { return "run" + k.name + t.name() }

// vectorGlue writes one architecture's choice among its assembly functions.
func vectorGlue(pkg string, kernels []*kernel, targets []target) string {
	var out strings.Builder
	for _, k := range kernels {
		fmt.Fprintf(&out, "\nfunc (k *%s) vector(set plane.InstructionSet, region *plane.Region) bool {\n", k.name)
		for _, t := range targets {
			fmt.Fprintf(&out, "if set == plane.%s {\n%s(k, region)\nreturn true\n}\n", t.name(), assemblyName(k, t))
		}
		out.WriteString("return false\n}\n")
		for _, t := range targets {
			fmt.Fprintf(&out, "\n//go:noescape\nfunc %s(k *%s, region *plane.Region)\n", assemblyName(k, t), k.name)
		}
	}
	if len(targets) == 0 {
		return goFile("//go:build !amd64 && !arm64\n\n", pkg, "", out.String())
	}
	return goFile("", pkg, "", out.String())
}
