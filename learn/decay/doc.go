// Package decay is adaptive weight decay: every weight decays at its own rate, set by how large
// its gradient is among those of its layer.
//
// With g the gradient of the data loss, and μ and σ the mean and standard deviation of |g| over
// the layer,
//
//	θ = 2 / (1 + exp(−α·(|g| − μ)/σ))
//	g ← g + λ·θ·w
//
// θ lies between 0 and 2. It is 1, which is ordinary weight decay, when α is 0 or when all the
// layer's gradients have one magnitude. A layer here is one tensor, so biases are standardised
// apart from their weights.
//
// The method is from Nakamura and Hong, "Adaptive Weight Decay for Deep Neural Networks", 2019.
// The penalty λ/2·‖θ⊙w‖² would differentiate to λθ²w. This package adds λθw, so that θ is itself
// the factor on the rate of decay.
//
// In a GoMLX training, pass an [Optimizer] wherever an optimiser goes. Anywhere else, call [Add]
// on each layer between the backward pass and the update.
package decay
