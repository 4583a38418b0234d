package scene

// Bench returns a pan with two objects that move against it, by amounts in proportion to the size.
func Bench(width, height int) *Scene {
	w, h := float64(width), float64(height)
	unit := min(w, h) / 200
	s := Pan(width, height, unit, -unit/3, 1)
	s.Noise = 1
	s.Add(Disc(35*unit), Steady(Pose{X: 0.3 * w, Y: 0.4 * h}, Pose{X: 2 * unit, Y: unit, Angle: 0.02}))
	s.Add(Box(60*unit, 40*unit), Steady(Pose{X: 0.7 * w, Y: 0.6 * h}, Pose{X: -3 * unit}))
	return s
}
