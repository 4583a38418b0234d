// Package viz turns flow into pictures.
//
// Motion is shown with the Middlebury colour wheel: hue is the direction (red is right, yellow down, cyan-blue left,
// violet up) and saturation the speed, from white at rest to full colour at the reach. λ is shown in a colour map
// whose lightness rises evenly, so dark means that the data was not trusted.
//
// For one pair, [FlowImage] with [Reach] gives an RGB picture. For a video, a [Scale] keeps the reach steady from frame
// to frame, a [Renderer] draws any [View] straight into the I420 picture that an encoder takes, and a [Legend] adds
// the key and its units. Renderers, scales and legends keep buffers between calls and are not safe for concurrent use.
package viz
