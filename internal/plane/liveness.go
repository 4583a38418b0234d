package plane

import "slices"

// LiveSteps returns the steps, less the kernels whose outputs nothing reads or keeps.
func (p *Program) LiveSteps() []Step {
	var live []Step
	read := map[*Plane]bool{}
	for _, step := range slices.Backward(p.Steps) {
		uses := step.Uses()
		if step.Kernel != nil && !slices.ContainsFunc(uses, func(u Use) bool { return u.Access == Set && (u.Ref.Kept || read[u.Ref.Plane]) }) {
			continue
		}
		for _, use := range uses {
			read[use.Ref.Plane] = true
		}
		live = append(live, step)
	}
	slices.Reverse(live)
	return live
}

// Scratch holds a device's blocks of memory for planes that are not kept, by size. Its programs share them.
type Scratch[Block any] map[int][]Block

// Place finds a block for each plane that is not kept, given the planes in use at each moment of a program.
// It takes the block of a plane that is no longer read, or else a new one.
func (s Scratch[Block]) Place(moments [][]*Plane, size func(*Plane) int, allocate func(size int) Block) map[*Plane]Block {
	lastUse := map[*Plane]int{}
	for now, planes := range moments {
		for _, plane := range planes {
			lastUse[plane] = now
		}
	}
	placed, busyUntil := map[*Plane]Block{}, map[int][]int{}
	for now, planes := range moments {
		for _, plane := range planes {
			if _, done := placed[plane]; done || plane.Kept {
				continue
			}
			size := size(plane)
			free := slices.IndexFunc(busyUntil[size], func(until int) bool { return until < now })
			if free < 0 {
				free, busyUntil[size] = len(busyUntil[size]), append(busyUntil[size], 0)
			}
			if free == len(s[size]) {
				s[size] = append(s[size], allocate(size))
			}
			placed[plane], busyUntil[size][free] = s[size][free], lastUse[plane]
		}
	}
	return placed
}
