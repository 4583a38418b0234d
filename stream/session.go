package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v3"

	"github.com/adaflow/adaflow/internal/wait"
	"github.com/adaflow/adaflow/stream/internal/port"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

const (
	maxTargets    = 32              // candidates of one client to which the server sends checks
	gatherTimeout = 2 * time.Second // for STUN and TURN servers to answer
)

// session is one WHEP or WHIP resource, and its peer connection.
type session struct {
	id     string
	role   Role // of its maker; a lesser one may not touch it
	detour bool // see [port.Detour]
	server *Server
	peer   *webrtc.PeerConnection

	ctx       context.Context // ends with the session
	end       context.CancelFunc
	connected chan struct{}
	gone      chan struct{} // closed when all is freed

	mu      sync.Mutex // held through a negotiation
	offer   *offer
	ice     iceDetails
	etag    string
	targets int
}

// endpoint is what WHEP and WHIP do differently.
type endpoint interface {
	// direction is that of the client's video.
	direction() string
	// configure adds feedback and header extensions to the codecs.
	configure(*webrtc.MediaEngine, *interceptor.Registry) error
	// attach claims a place for the session and adds its track. Unless it fails, run follows.
	attach(*session) error
	// run does the session's work until its context ends, and then gives up the place.
	run(*session)
}

// startSession makes a session that lasts until it is ended, fails, or does not connect in time.
func (s *Server) startSession(r *http.Request, offer *offer, e endpoint) (*session, error) {
	detour := offer.isFromFirefox() && s.media.Address().Addr().IsLoopback() && isLocalRequest(r)
	peer, err := s.newPeer(offer, e, detour)
	if err != nil {
		return nil, err
	}
	c := &session{
		id: rand.Text(), role: RoleOf(r), detour: detour, server: s, peer: peer, offer: offer,
		connected: make(chan struct{}), gone: make(chan struct{}),
	}
	c.ctx, c.end = context.WithCancel(context.Background())
	if err := s.register(c, e); err != nil {
		c.end()
		_ = peer.Close()
		return nil, err
	}
	timeout := time.AfterFunc(s.patience, c.end)
	onConnect := sync.OnceFunc(func() {
		timeout.Stop()
		close(c.connected)
	})
	peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			onConnect()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			c.end()
		default:
		}
	})
	go func() {
		defer s.running.Done()
		defer close(c.gone)
		e.run(c)
		c.end()
		timeout.Stop()
		s.mu.Lock()
		delete(s.sessions, c.id)
		s.mu.Unlock()
		c.mu.Lock()
		defer c.mu.Unlock()
		_ = peer.Close()
	}()
	return c, nil
}

func (s *Server) register(c *session, e endpoint) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return refusal{http.StatusServiceUnavailable, "the server is shutting down"}
	}
	if err := e.attach(c); err != nil {
		return err
	}
	s.sessions[c.id] = c
	s.running.Add(1)
	return nil
}

var vp8Codec = webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeVP8, ClockRate: vp8.ClockRate}

func (s *Server) newPeer(offer *offer, e endpoint, detour bool) (*webrtc.PeerConnection, error) {
	var settings webrtc.SettingEngine
	if detour {
		port.Detour(&settings)
	} else {
		s.media.Configure(&settings)
	}
	if offer.startsDTLS() { // pion would wait for it, and yet answer that it starts too
		_ = settings.SetAnsweringDTLSRole(webrtc.DTLSRoleServer)
	}
	settings.SetICETimeouts(s.patience/2, s.patience/2, s.patience/15)
	settings.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	settings.SetSRTPReplayProtectionWindow(vp8.MaxHeldPackets) // a retransmission comes well behind

	// Opus is here only because many clients offer audio, and stumble if it is refused.
	opus := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48000, Channels: 2}
	codecs, interceptors := new(webrtc.MediaEngine), new(interceptor.Registry)
	err := errors.Join(
		codecs.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: vp8Codec, PayloadType: 96}, webrtc.RTPCodecTypeVideo),
		codecs.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 111}, webrtc.RTPCodecTypeAudio),
		e.configure(codecs, interceptors))
	if err != nil {
		return nil, err
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(codecs), webrtc.WithInterceptorRegistry(interceptors))
	return api.NewPeerConnection(webrtc.Configuration{ICEServers: s.iceServers, BundlePolicy: webrtc.BundlePolicyMaxBundle})
}

// negotiate starts or restarts ICE with the client's details, and returns the answer. The caller holds c.mu.
func (c *session) negotiate(r *http.Request, ice iceDetails) (*sdp.SessionDescription, error) {
	gathered := c.gathering() // first, as on a restart pion begins to gather as soon as it has the offer
	text, err := c.offer.text(ice)
	if err == nil {
		err = c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: text})
	}
	var answer webrtc.SessionDescription
	if err == nil {
		answer, err = c.peer.CreateAnswer(nil)
	}
	if err == nil {
		err = c.peer.SetLocalDescription(answer)
	}
	if err != nil {
		return nil, refusal{http.StatusBadRequest, "cannot answer the offer: " + err.Error()}
	}
	outside := c.server.outsideAddresses(r)
	var tooLate <-chan time.Time
	if c.server.iceServers != nil {
		tooLate = time.After(gatherTimeout)
	}
	select {
	case <-gathered:
	case <-tooLate:
		c.server.log().Warn("a STUN or TURN server does not answer")
	case <-c.ctx.Done():
		return nil, errNoSession
	}
	c.ice, c.etag, c.targets = iceDetails{ufrag: ice.ufrag, password: ice.password}, `"`+rand.Text()+`"`, 0
	c.addCandidates(ice.candidates)
	return finishAnswer(c.peer.LocalDescription().SDP, c.server.media.Candidates(outside), c.detour)
}

// gathering returns a channel that says when the answer has enough candidates. pion would wait
// for every server on every network, and so for seconds where IPv6 or UDP leads nowhere.
func (c *session) gathering() <-chan struct{} {
	last := webrtc.ICECandidateTypeSrflx
	if slices.ContainsFunc(c.server.options.ICEServers, ICEServer.relays) {
		last = webrtc.ICECandidateTypeRelay
	}
	enough := make(chan struct{}, 1)
	c.peer.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate == nil {
			wait.Wake(enough)
		} else if candidate.Typ == last {
			time.AfterFunc(100*time.Millisecond, func() { wait.Wake(enough) })
		}
	})
	return enough
}

// addCandidates drops what it cannot use in silence, as WHIP and WHEP ask. The caller holds c.mu.
func (c *session) addCandidates(candidates []string) {
	if c.server.media.Address().Addr().IsLoopback() && c.server.iceServers == nil {
		return // the client is on this machine, and its checks tell where
	}
	for _, candidate := range candidates {
		if c.targets < maxTargets && port.IsTarget(candidate) && c.peer.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate}) == nil {
			c.targets++
		}
	}
}

// close ends the session and waits until it is freed.
func (c *session) close() {
	c.end()
	<-c.gone
}
