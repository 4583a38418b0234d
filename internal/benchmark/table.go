package main

import (
	"fmt"
	"strings"
	"time"
)

// column holds the costs at one size, by path.
type column struct {
	size  string
	costs map[string]cost
}

// table returns the results as Markdown. × is a path's CPU time over that of its floor.
func table(paths []path, columns []column) string {
	var text strings.Builder
	text.WriteString("| Path |")
	for _, c := range columns {
		fmt.Fprintf(&text, " %s ms | CPU | × | MB |", c.size)
	}
	fmt.Fprintf(&text, "\n|---|%s\n", strings.Repeat("--:|", 4*len(columns)))
	for _, p := range paths {
		fmt.Fprintf(&text, "| %s |", p.name)
		for _, c := range columns {
			own := c.costs[p.name]
			fmt.Fprintf(&text, " %s | %s | %s | %.0f |", ms(own.wall), ms(own.cpu), c.ratio(p), float64(own.peak)/1e6)
		}
		text.WriteString("\n")
		for i, s := range columns[0].costs[p.name].stages {
			fmt.Fprintf(&text, "| ↳ %s |", s.name)
			for _, c := range columns {
				fmt.Fprintf(&text, " %s | | | |", ms(c.costs[p.name].stages[i].time))
			}
			text.WriteString("\n")
		}
	}
	return text.String()
}

func (c column) ratio(p path) string {
	var floor time.Duration
	for _, name := range p.floor {
		floor += c.costs[name].cpu
	}
	if floor == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", float64(c.costs[p.name].cpu)/float64(floor))
}

func ms(d time.Duration) string {
	digits := 0
	for limit := 100 * time.Millisecond; d < limit && digits < 2; limit /= 10 {
		digits++
	}
	return fmt.Sprintf("%.*f", digits, d.Seconds()*1000)
}
