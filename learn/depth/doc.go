// Package depth predicts disparity from one picture, and learns to from stereo pairs alone.
//
// The network sees the left picture. Its disparity d says where each left pixel lies in the right
// picture, at x − d, so the right picture can be warped into a copy of the left. The loss is the
// residual of that copy plus a smoothness term on d, and a [Weighting] lets the residual set the
// balance of the two at each pixel. The idea is from Wong, Hong and Soatto, "Bilateral Cyclic
// Constraint and Adaptive Regularization for Unsupervised Monocular Depth Prediction", CVPR 2019.
//
// There are two ways in. [Loss] and [Network] are GoMLX graph functions for a training of your own.
// A [Model] puts them together: it trains on [Pairs], saves, loads and predicts.
//
// Pictures in a graph are [batch, rows, columns, channels] with values from 0 to 1. Disparity is
// [batch, rows, columns, 1], in pixels, and positive. Depth is focal length × baseline / disparity.
package depth
