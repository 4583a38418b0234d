package solver

import (
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/rank"
)

// lurch is how the whole flow has changed since the pair before, as when the camera shakes or a car brakes:
// it is about pace times that pair's, plus a shift in the frame's pixels.
type lurch struct {
	pace  float32
	shift [2]float32
}

// tolerance is the difference in flow, in the frame's pixels, below which two places say little of the pace.
const tolerance = 4

// lurch compares a level's whole flow with the last survey's, which it then replaces.
// The pace is that of the two intervals, unless most of the flow's differences from place to place show another.
func (s *survey) lurch(l *level, pace float32) lurch {
	now, last := &s.flow, &l.surveyed
	for row := range s.rows {
		for column := range s.columns {
			u, v := l.trend.At(float32(s.grid.Left+int32(column)*s.grid.StepX), float32(s.grid.Top+int32(row)*s.grid.StepY))
			i := row*s.columns + column
			now[0][i], now[1][i] = (now[0][i]+u)*l.pixel(), (now[1][i]+v)*l.pixel()
		}
	}
	change := lurch{pace: pace}
	if pace > 0 {
		ratios := s.scratch[:(len(s.scratch)+1)/2]
		for i := range ratios {
			j := len(s.scratch) - 1 - i // across the frame's centre
			du, dv := last[0][i]-last[0][j], last[1][i]-last[1][j]
			ratios[i] = (du*(now[0][i]-now[0][j]) + dv*(now[1][i]-now[1][j]) + pace*square(tolerance)) / (du*du + dv*dv + square(tolerance))
		}
		change.pace = rank.Quantile(ratios, 0.5)
		for c := range now {
			for i := range s.scratch {
				s.scratch[i] = now[c][i] - change.pace*last[c][i]
			}
			change.shift[c] = rank.Quantile(s.scratch, 0.5)
		}
	}
	copy(last[0], now[0])
	copy(last[1], now[1])
	return change
}

// memory turns the previous pair's vectors into a level's own, which are less the trend.
func (c lurch) memory(l *level, less *trend, units frameUnits) kernel.Memory {
	scale := units.scale / l.pixel()
	return kernel.Memory{Offset: trend{{c.shift[0] * scale}, {c.shift[1] * scale}}.plus(less, -1).inPixels(units), Pace: c.pace / l.zoom()}
}
