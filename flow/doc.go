// Package flow estimates dense optical flow: where each pixel of one frame goes in the next.
// It is pure Go, with generated AVX2, AVX-512 and NEON code, and allocates nothing per frame.
//
// For two pictures, call [Between]. For video, make an [Estimator] once and give [Estimator.Next] each frame.
//
// # Units
//
// A [Field] lies on the grid of the first frame. Pixel (x, y) moves to (x+U, y+V) in the second: in pixels,
// x right and y down. Every pixel has a finite vector, also where it is hidden or leaves the frame.
//
// # λ
//
// The solver minimises Σ λ·ρ + (1 − λ)·γ, where ρ is a pixel's misfit and γ the roughness of the flow, and
// recomputes λ = max(exp(−ρ/β) − α, 0) at every iteration (see [adaptive.Rule]). So λ says how far a vector
// rests on what was seen. It is 1 − α where the frames agree, falls at occlusions, and is 0 where a pixel
// leaves the frame. Flat ground agrees with any vector, so λ is high there although the flow is filled in.
//
// # Choosing
//
// [Balanced] suits most uses. [Fast] is about three times quicker and coarser; [Best] is about seven times
// slower and resolves single pixels. The result has the same bits for any number of threads.
package flow
