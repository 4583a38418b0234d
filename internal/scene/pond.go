package scene

import (
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/adaflow/adaflow/picture"
)

type rgb struct{ r, g, b float64 }

func (c rgb) times(k float64) rgb { return rgb{k * c.r, k * c.g, k * c.b} }

func (c rgb) mix(other rgb, share float64) rgb {
	k := unit(share)
	return rgb{c.r + k*(other.r-c.r), c.g + k*(other.g-c.g), c.b + k*(other.b-c.b)}
}

func (c rgb) video() (y, cb, cr uint8) {
	return picture.FromRGB(color.RGBA{toByte(c.r), toByte(c.g), toByte(c.b), 255})
}

func unit(v float64) float64 { return min(max(v, 0), 1) }

// palette paints the parts of the pond. All of them have fine detail, which gives the solver something to follow.
type palette struct{ grain *Texture }

// swirl is a smooth pattern of deviation about 1, with features of about the given size.
func (p palette) swirl(x, y, size float64) float64 {
	x, y = x/size, y/size
	return math.Sin(1.7*x+1.9*math.Sin(1.3*y+0.5)) + math.Sin(2.1*y+1.7*math.Sin(1.1*x+2))
}

// bed paints pebbles under sunlit water.
func (p palette) bed(width, height int, scale float64) *picture.I420 {
	canvas := make([]rgb, width*height)
	for i := range canvas {
		canvas[i] = rgb{20, 34, 40}
	}
	random := rand.New(rand.NewPCG(7, 7))
	stones := []rgb{{150, 150, 140}, {95, 110, 125}, {185, 165, 125}, {70, 85, 90}, {150, 115, 95}, {205, 205, 195}}
	for range 2600 {
		radius := (9 + 24*math.Pow(random.Float64(), 2.5)) * scale
		pose := Pose{X: random.Float64() * float64(width), Y: random.Float64() * float64(height), Angle: random.Float64() * math.Pi}
		p.pebble(canvas, width, pose, radius, stones[random.IntN(len(stones))])
	}
	bed := picture.NewI420(width, height)
	chromaWidth, _ := bed.ChromaSize()
	for i, c := range canvas {
		column, row := i%width, i/width
		x, y := float64(column)/scale, float64(row)/scale
		offCentre := math.Hypot(float64(column)/float64(width)-0.45, float64(row)/float64(height)-0.4)
		water := rgb{10, 150, 165}.mix(rgb{6, 48, 105}, 1.45*offCentre)
		glint := math.Exp(-7*math.Abs(p.swirl(x+0.4*y, y-0.3*x, 62))) * unit(0.75-offCentre)
		c = rgb{0.45 * c.r, 0.95 * c.g, c.b}.mix(water, 0.52+0.25*offCentre).mix(rgb{170, 245, 235}, 0.4*glint)
		bed.Y[i], bed.Cb[row/2*chromaWidth+column/2], bed.Cr[row/2*chromaWidth+column/2] = c.video()
	}
	return bed
}

// pebble paints an oval stone, lit from the top left, and the shade around it.
func (p palette) pebble(canvas []rgb, width int, pose Pose, radius float64, stone rgb) {
	toLocal, reach := pose.similarity().inverse(), 1.3*radius
	for y := max(int(pose.Y-reach), 0); y < min(int(pose.Y+reach)+1, len(canvas)/width); y++ {
		for x := max(int(pose.X-reach), 0); x < min(int(pose.X+reach)+1, width); x++ {
			q := toLocal.apply(complex(float64(x), float64(y)))
			r := math.Sqrt(real(q)*real(q)+1.8*imag(q)*imag(q)) / radius
			if r > 1.3 {
				continue
			}
			light := 1 - 0.4*r*r*r - 0.25*(float64(x+y)-pose.X-pose.Y)/radius + 0.09*p.grain.at(2*real(q)+pose.X, 2*imag(q)+pose.Y)
			c := &canvas[y*width+x]
			*c = c.times(1-1.6*(1.3-max(r, 1))).mix(stone.times(light), (1-r)*radius)
		}
	}
}

// koi paints a fish that heads right.
func (p palette) koi(variety int, length float64) *sprite {
	white, red, ink, gold, orange := rgb{252, 246, 236}, rgb{232, 48, 28}, rgb{34, 30, 44}, rgb{255, 200, 40}, rgb{255, 124, 20}
	coats := [][3]rgb{{orange, white, ink}, {gold, orange, gold}, {white, red, ink}, {red, orange, white}, {white, orange, white}, {gold, white, gold}, {orange, red, ink}, {white, red, white}}
	coat, offset := coats[variety%len(coats)], 137*float64(variety)
	return newSprite(length, 0.4*length, func(x, y float64) (rgb, float64) {
		back, side := 0.5-x/length, math.Abs(y)/length // from the nose, and from the spine
		grain := p.grain.at(400*back+offset, 400*y/length)

		var c rgb
		var opacity float64
		for _, fin := range [...]struct{ back, side, angle, spread, reach float64 }{
			{0.21, 0.06, 0.95, 0.5, 0.155}, {0.48, 0.05, 0.65, 0.4, 0.1}, {0.75, 0, 0.3, 0.36, 0.255},
		} {
			off := (math.Atan2(side-fin.side, back-fin.back) - fin.angle) / fin.spread
			r := math.Hypot(side-fin.side, back-fin.back) / fin.reach
			if cover := unit((1-0.3*off*off-r)*fin.reach*length) * unit((1-math.Abs(off))*8); cover > opacity {
				c, opacity = coat[0].mix(white, r*0.8).times(0.86+0.11*math.Sin(13*off)+0.04*grain), cover*(1-0.2*r)
			}
		}

		along := unit(back / 0.84)
		girth := 0.235 * math.Sqrt(along) * math.Pow(1-along, 0.8) * (1 + 0.25*along)
		body := unit((girth - side) * length)
		if body == 0 {
			return c, opacity
		}
		patch := p.swirl(back+offset, y/length+offset, 0.11) + 0.25*grain
		spot := p.swirl(y/length+offset, back-offset, 0.06) + 0.3*grain
		skin := coat[0].mix(coat[1], 7*patch).mix(coat[2], 7*(spot-1.25))
		scales := math.Abs(math.Sin(85*(back+side))*math.Sin(85*(back-side))) - 0.6
		round := math.Sqrt(1 - side*side/(girth*girth))
		skin = skin.times(0.55 + 0.47*round + 0.16*scales*unit(12*(back-0.16)) + 0.035*grain)
		skin = skin.times(1 - 0.25*unit(1.5-side*length)*unit(20*(0.16-math.Abs(back-0.45))))
		skin = skin.mix(ink, (0.011-math.Hypot(back-0.075, side-0.048))*length)
		return c.mix(skin, body/max(opacity, body)), max(opacity, body)
	})
}

// pad paints a lily pad, with or without its flower.
func (p palette) pad(variety int, radius float64, flower bool) *sprite {
	return newSprite(2*radius, 2*radius, func(x, y float64) (rgb, float64) {
		r, angle := math.Hypot(x, y)/radius, math.Atan2(y, x)
		rim := 0.975 + 0.015*math.Sin(9*angle) + 0.01*math.Sin(14*angle)
		opacity := unit((rim-r)*radius) * unit((math.Abs(angle)-0.11*r)*r*radius+3*unit(1-8*r))
		grain := p.grain.at(150*x/radius+211*float64(variety), 150*y/radius)
		vein := math.Exp(-28*r*math.Abs(math.Sin(7*angle))/3) + 0.5*unit(3*r-1.4)*math.Exp(-5*math.Abs(math.Cos(7*angle+0.25*grain)))
		c := rgb{122, 196, 58}.mix(rgb{36, 132, 56}, r+0.16*grain).mix(rgb{196, 232, 120}, 0.6*vein).times(1 + 0.06*grain)
		c = c.mix(rgb{190, 190, 60}, (r-rim+0.05)*16)
		if !flower {
			return c, opacity
		}
		for ring, reach := range [...]float64{0.74, 0.6, 0.45, 0.31} {
			across := math.Abs(math.Remainder(angle*float64(11-ring)/(2*math.Pi)+0.5*float64(ring), 1)) * 2
			tip := reach * (1 - 0.42*math.Pow(across, 1.5))
			petal := rgb{255, 236, 244}.mix(rgb{244, 62, 150}, r*r/(tip*tip)*(1-0.15*float64(ring))).times(1 - 0.12*across + 0.02*grain)
			cover := unit((tip - r) * radius * 0.7)
			c, opacity = c.times(1-0.35*unit(1-(r-tip)*14)).mix(petal, cover), max(opacity, cover)
		}
		return c.mix(rgb{255, 196, 30}.times(0.95+0.14*math.Sin(20*angle)*r/0.14), (0.14-r)*radius), opacity
	})
}
