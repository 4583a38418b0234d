// Package motion turns optical flow into measurements: how the camera moves, what moves in front of it, how fast and
// which way, and when that deserves an event.
//
// Give an [Analyzer] the flow of each pair of frames, in order. For each it returns a [Report] of
//
//   - the [Camera]: the motion of the background, which is taken out before anything else is measured;
//   - each [Region] that moves, under an identity that lasts while it does;
//   - the state of each [Zone] and the counts of each [Line];
//   - any [Event] that began with this pair.
//
// Flow alone does not make a region. A few points of each candidate are followed over several frames, and it is reported
// only once they have gone somewhere and the picture has gone with them. Noise, changes of light and compression fail that test.
//
// # Conventions
//
// Places are shares of the picture: (0, 0) is its top left corner and (1, 1) its bottom right. Directions are degrees
// clockwise from the right, as seen on the screen: 0 is right, 90 down, 180 left and 270 up. Times are in seconds. Speeds come
// from the true interval between the frames, in pixels a second, or in real units with a [Scale].
//
// To measure or remove the camera's motion alone, use [FitCamera] and [Camera.Remove].
package motion
