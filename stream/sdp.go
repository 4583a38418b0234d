package stream

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/pion/sdp/v3"
)

const (
	typeSDP      = "application/sdp"
	typeFragment = "application/trickle-ice-sdpfrag"
)

// iceDetails is a client's side of an ICE session.
type iceDetails struct {
	ufrag, password string
	candidates      []string
}

// offer is a checked offer, with its ICE details taken out so that a restart can replace them.
type offer struct {
	description sdp.SessionDescription
	ice         iceDetails
}

// parseOffer checks that the client offers one VP8 video that goes in its direction, "recvonly" or "sendonly".
func parseOffer(text, direction string) (*offer, error) {
	o := new(offer)
	if err := o.description.Unmarshal([]byte(strings.TrimSpace(text) + "\r\n")); err != nil || len(o.description.MediaDescriptions) == 0 {
		return nil, refusal{http.StatusBadRequest, "the body is not an SDP offer with media"}
	}
	o.description.Attributes = o.ice.takeFrom(o.description.Attributes)
	tracks := map[string]int{}
	for _, media := range o.description.MediaDescriptions {
		kind := media.MediaName.Media
		tracks[kind]++
		switch {
		case kind == "application":
			return nil, unsupported("data channels are not offered here")
		case kind != "video" && kind != "audio" || tracks[kind] > 1:
			return nil, unsupported("an offer may have one video track and one audio track at most")
		case kind == "video" && !slices.ContainsFunc(media.Attributes, isVP8):
			return nil, unsupported("the offer's video must include VP8")
		}
		media.Attributes = o.ice.takeFrom(media.Attributes)
		if offered := takeDirection(media); kind == "video" && offered != direction && offered != "sendrecv" {
			return nil, unsupported("the offer's video must be " + direction + " or sendrecv")
		}
		media.WithPropertyAttribute(direction)
	}
	if tracks["video"] == 0 {
		return nil, unsupported("the offer has no video")
	}
	if !o.ice.hasCredentials() {
		return nil, refusal{http.StatusBadRequest, "the offer lacks a valid ice-ufrag or ice-pwd"}
	}
	return o, nil
}

func unsupported(message string) error { return refusal{http.StatusUnprocessableEntity, message} }

func isVP8(a sdp.Attribute) bool {
	return a.Key == "rtpmap" && strings.HasSuffix(strings.ToUpper(a.Value), " VP8/90000")
}

func takeDirection(media *sdp.MediaDescription) string {
	direction := "sendrecv"
	media.Attributes = slices.DeleteFunc(media.Attributes, func(a sdp.Attribute) bool {
		_, err := sdp.NewDirection(a.Key)
		if err == nil {
			direction = a.Key
		}
		return err == nil
	})
	return direction
}

// takeFrom moves the ICE attributes into d. In a bundle the first credentials count.
func (d *iceDetails) takeFrom(attributes []sdp.Attribute) []sdp.Attribute {
	return slices.DeleteFunc(attributes, func(a sdp.Attribute) bool { return d.take(a.Key, a.Value) })
}

func (d *iceDetails) take(key, value string) bool {
	switch key {
	case "ice-ufrag":
		d.ufrag = cmp.Or(d.ufrag, value)
	case "ice-pwd":
		d.password = cmp.Or(d.password, value)
	case "candidate":
		d.candidates = append(d.candidates, value)
	default:
		return false
	}
	return true
}

// hasCredentials checks the lengths of RFC 8839, section 5.4.
func (d *iceDetails) hasCredentials() bool {
	return len(d.ufrag) >= 4 && len(d.ufrag) <= 256 && len(d.password) >= 22 && len(d.password) <= 256
}

// text returns the offer with the given credentials and no candidates.
func (o *offer) text(ice iceDetails) (string, error) {
	description := o.description
	description.Attributes = append(slices.Clone(description.Attributes),
		sdp.NewAttribute("ice-ufrag", ice.ufrag), sdp.NewAttribute("ice-pwd", ice.password))
	text, err := description.Marshal()
	return string(text), err
}

func (o *offer) isFromFirefox() bool {
	return strings.HasPrefix(o.description.Origin.Username, "mozilla")
}

// startsDTLS reports whether the client can only be the DTLS client, as WHIP allows.
func (o *offer) startsDTLS() bool {
	return slices.ContainsFunc(o.description.MediaDescriptions, func(media *sdp.MediaDescription) bool {
		setup, _ := media.Attribute("setup")
		return setup == "active"
	})
}

// parseFragment reads the body of a PATCH (RFC 8840).
func parseFragment(text string) (iceDetails, error) {
	var details iceDetails
	malformed := refusal{http.StatusBadRequest, "the body is not an SDP fragment with ICE details"}
	informative := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if attribute, ok := strings.CutPrefix(line, "a="); ok {
			key, value, _ := strings.Cut(attribute, ":")
			informative = details.take(key, value) || key == "end-of-candidates" || informative
		} else if line != "" && (len(line) < 2 || line[1] != '=') {
			return details, malformed
		}
	}
	if !informative {
		return details, malformed
	}
	return details, nil
}

// finishAnswer puts the port's host candidates in place of pion's, unless those are real,
// and adds what WHIP and WHEP ask of an answer.
func finishAnswer(text string, hostCandidates []string, pionsAreReal bool) (*sdp.SessionDescription, error) {
	answer := new(sdp.SessionDescription)
	if err := answer.Unmarshal([]byte(text)); err != nil {
		return nil, err
	}
	answer.WithValueAttribute("ice-options", "trickle")
	candidates := hostCandidates
	for _, media := range answer.MediaDescriptions {
		media.Attributes = slices.DeleteFunc(media.Attributes, func(a sdp.Attribute) bool {
			if fields := strings.Fields(a.Value); a.IsICECandidate() && len(fields) >= 8 && fields[1] == "1" && (fields[7] != "host" || pionsAreReal) {
				candidates = append(candidates, a.Value)
			}
			return a.IsICECandidate() || a.Key == "end-of-candidates"
		})
		media.WithPropertyAttribute("rtcp-mux-only")
	}
	media := bundleHead(answer)
	for _, candidate := range candidates {
		media.WithValueAttribute("candidate", candidate)
	}
	media.WithPropertyAttribute("end-of-candidates")
	return answer, nil
}

// bundleHead returns the first section that the answer accepts, which carries the transport of all.
func bundleHead(answer *sdp.SessionDescription) *sdp.MediaDescription {
	accepted := func(media *sdp.MediaDescription) bool { return media.MediaName.Port.Value != 0 }
	return answer.MediaDescriptions[max(slices.IndexFunc(answer.MediaDescriptions, accepted), 0)]
}

// restartFragment returns the ICE details of an answer, as the reply to a restart.
func restartFragment(answer *sdp.SessionDescription) string {
	var text strings.Builder
	write := func(attributes []sdp.Attribute, keys ...string) {
		for _, a := range attributes {
			if slices.Contains(keys, a.Key) {
				text.WriteString("a=" + a.String() + "\r\n")
			}
		}
	}
	media := bundleHead(answer)
	write(answer.Attributes, "ice-options", "group")
	text.WriteString("m=" + media.MediaName.String() + "\r\n")
	write(media.Attributes, "mid", "ice-ufrag", "ice-pwd", "candidate", "end-of-candidates")
	return text.String()
}
