package config

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"net"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/net/http/httpguts"

	"github.com/adaflow/adaflow/motion"
)

const (
	maxCameras = 256
	// maxPoints bounds the points of a whole file, which aliases could multiply.
	maxPoints = 200_000
)

// parser holds what reading one file needs to remember.
type parser struct {
	path     string
	document *yaml.Node
	// cameras holds the mapping of each camera.
	cameras []*yaml.Node
	names   motion.Names
	points  int
}

func parse(path string, text []byte) (*File, *parser, error) {
	file, p := &File{Path: path}, &parser{path: path, names: motion.Names{}}
	var err error
	if p.document, err = parseYAML(text); err == nil {
		err = p.file(file, p.document.Content[0])
	}
	if err != nil {
		return nil, nil, locate(path, err)
	}
	return file, p, nil
}

// file reads either a list of cameras, or the settings of one at the top level.
func (p *parser) file(file *File, root *yaml.Node) error {
	top := settings{
		"events":  eventSettings(&file.Events),
		"cameras": list(&file.Cameras, func(c *Camera) reader { return p.camera(c, settings{}) }),
	}
	cameras := child(root, "cameras")
	if cameras == root {
		file.Cameras = make([]Camera, 1)
		return p.camera(&file.Cameras[0], top)(root)
	}
	if cameras.Kind == yaml.SequenceNode && len(cameras.Content) > maxCameras || isNull(cameras) || cameras.Kind == yaml.SequenceNode && len(cameras.Content) == 0 {
		return wrong(cameras, "cameras: list 1 to %d cameras", maxCameras)
	}
	if err := top.read(root); err != nil {
		return err
	}
	for i, camera := range file.Cameras {
		if camera.Source == "" && len(file.Cameras) > 1 {
			return wrong(p.cameras[i], "camera %q needs a source", camera.Name)
		}
	}
	return nil
}

func (p *parser) camera(c *Camera, keys settings) reader {
	return func(node *yaml.Node) error {
		*c = Default().Cameras[0]
		var username, password string
		o := &c.Options
		keys["name"], keys["source"], keys["size"] = text(&c.Name), secret(&c.Source), size(&c.Size)
		keys["username"], keys["password"] = secret(&username), secret(&password)
		keys["stabilize"], keys["min_area"], keys["scale"] = boolean(&o.Stabilize), share(&o.MinArea), p.scale(&o.Scale)
		keys["zones"], keys["lines"], keys["masks"] = list(&o.Zones, p.zone), list(&o.Lines, p.line), list(&o.Masks, p.polygon)
		if err := keys.read(node); err != nil {
			return err
		}
		p.cameras = append(p.cameras, node)
		if err := p.names.Add(c.Name); err != nil {
			return wrong(child(node, "name"), "camera %q: %w", c.Name, err)
		}
		if err, ok := errors.AsType[*motion.OptionError](o.Validate()); ok {
			return mistake{child(node, err.Path...).Line, err}
		}
		scheme, place, isURL := strings.Cut(c.Source, "://")
		switch hasLogin := username != "" || password != ""; {
		case hasLogin && (!isURL || strings.Contains(strings.Split(place, "/")[0], "@")):
			return wrong(child(node, "source"), "username and password need a source that is a URL with none of its own")
		case hasLogin:
			c.Source = scheme + "://" + url.UserPassword(username, password).String() + "@" + place
		case !isURL:
			c.Source = besideFile(p.path, c.Source)
		}
		return nil
	}
}

func (p *parser) zone(z *motion.Zone) reader {
	*z = motion.NewZone("", nil)
	return settings{
		"name": text(&z.Name), "points": p.polygon(&z.Points),
		"start_after": seconds(&z.StartAfter), "end_after": seconds(&z.EndAfter),
		"min_share": share(&z.MinShare), "min_speed": number(&z.MinSpeed), "max_speed": number(&z.MaxSpeed),
		"direction": direction(&z.Direction), "tolerance": number(&z.Tolerance),
	}.read
}

func (p *parser) line(l *motion.Line) reader {
	return required(settings{"name": text(&l.Name), "from": p.point(&l.From), "to": p.point(&l.To)}, "from", "to")
}

func (p *parser) scale(s *motion.Scale) reader {
	ground := func(g *motion.GroundPoint) reader {
		return required(settings{"picture": p.point(&g.Picture), "world": pair(&g.World, number)}, "picture", "world")
	}
	return settings{
		"unit": text(&s.Unit), "speed_unit": text(&s.SpeedUnit), "per_pixel": number(&s.PerPixel), "ground": list(&s.Ground, ground),
	}.read
}

func (p *parser) polygon(polygon *motion.Polygon) reader {
	return list((*[]motion.Point)(polygon), p.point)
}

func (p *parser) point(point *motion.Point) reader {
	return func(node *yaml.Node) error {
		if p.points++; p.points > maxPoints {
			return fmt.Errorf("a file may have %d points in all", maxPoints)
		}
		if err := pair((*[2]float64)(point), share)(node); err != nil {
			return err
		}
		return point.Validate()
	}
}

// required reads settings of which some have no default.
func required(s settings, keys ...string) reader {
	return func(node *yaml.Node) error {
		if err := s.read(node); err != nil {
			return err
		}
		for _, key := range keys {
			if child(node, key) == node {
				return fmt.Errorf("%q is missing", key)
			}
		}
		return nil
	}
}

var namedDirections = map[string]float64{"right": 0, "down": 90, "left": 180, "up": 270}

func direction(into **float64) reader {
	return func(node *yaml.Node) error {
		degrees, named := namedDirections[strings.ToLower(node.Value)]
		if !named && number(&degrees)(node) != nil {
			return fmt.Errorf("expected right, down, left, up, or degrees clockwise from the right, not %q", node.Value)
		}
		*into = &degrees
		return nil
	}
}

func size(into *image.Point) reader {
	return func(node *yaml.Node) error { return (*Size)(into).UnmarshalText([]byte(node.Value)) }
}

func eventSettings(e *Events) reader {
	return settings{
		"snapshots": boolean(&e.Snapshots),
		"webhook": func(node *yaml.Node) error {
			e.Webhook = &Webhook{}
			return e.Webhook.read(node)
		},
		"mqtt": func(node *yaml.Node) error {
			e.MQTT = &MQTT{Topic: "adaflow", Discovery: true, DiscoveryPrefix: "homeassistant"}
			return e.MQTT.read(node)
		},
	}.read
}

// escapeHint is for a URL that cannot be shown, as it may hold a secret.
const escapeHint = "in a password, write # as %23, / as %2F, ? as %3F and % as %25"

// read takes a URL alone, or settings.
func (w *Webhook) read(node *yaml.Node) error {
	address := func(node *yaml.Node) error {
		if err := secret(&w.URL)(node); err != nil {
			return err
		}
		if u, err := url.Parse(w.URL); err != nil || u.Hostname() == "" || u.Fragment != "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("expected a URL that starts with http:// or https://; " + escapeHint)
		}
		return nil
	}
	if node.Kind == yaml.ScalarNode && !isNull(node) {
		return address(node)
	}
	return required(settings{"url": address, "headers": w.readHeaders}, "url")(node)
}

func (w *Webhook) readHeaders(node *yaml.Node) error {
	all, err := entries(node)
	w.Headers = map[string]string{}
	for _, e := range all {
		var value string
		if err := secret(&value)(e.value); err != nil {
			return wrong(e.value, "header: %w", err)
		}
		if !httpguts.ValidHeaderFieldName(e.key.Value) || !httpguts.ValidHeaderFieldValue(value) {
			return wrong(e.key, "a header needs a name with no spaces, and a value of one line")
		}
		w.Headers[e.key.Value] = value
	}
	return err
}

// read takes a broker alone, or settings.
func (m *MQTT) read(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode && !isNull(node) {
		return m.readBroker(node)
	}
	return required(settings{
		"broker": m.readBroker, "username": secret(&m.Username), "password": secret(&m.Password),
		"topic": topic(&m.Topic), "discovery": boolean(&m.Discovery), "discovery_prefix": topic(&m.DiscoveryPrefix),
	}, "broker")(node)
}

var brokerPorts = map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883", "tls": "8883", "ws": "80", "wss": "443"}

// readBroker takes a host, with or without a scheme, a login and a port.
func (m *MQTT) readBroker(node *yaml.Node) error {
	var address string
	if err := secret(&address)(node); err != nil {
		return err
	}
	if !strings.Contains(address, "://") {
		address = "mqtt://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || brokerPorts[u.Scheme] == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return errors.New("expected a host, or a URL that starts with mqtt://, mqtts://, ws:// or wss://; give a login as username and password")
	}
	password, _ := u.User.Password()
	m.Username, m.Password = cmp.Or(m.Username, u.User.Username()), cmp.Or(m.Password, password)
	u.User, u.Host = nil, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), brokerPorts[u.Scheme]))
	m.Broker = u.String()
	return nil
}

func topic(into *string) reader {
	return func(node *yaml.Node) error {
		if err := text(into)(node); err != nil {
			return err
		}
		if *into = strings.Trim(*into, "/"); strings.ContainsAny(*into, "+#") {
			return errors.New("a topic may not hold + or #")
		}
		return motion.Names{}.Add(*into)
	}
}
