package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/webrtc/v3"
)

// viewer is a WHEP client on loopback. It counts pictures and, like one on another machine, spends no time decoding.
type viewer struct {
	peer    *webrtc.PeerConnection
	frames  atomic.Int64
	arrival chan struct{}
}

func play(endpoint string) (*viewer, error) {
	var network webrtc.SettingEngine
	network.SetIncludeLoopbackCandidate(true)
	network.SetIPFilter(net.IP.IsLoopback)
	network.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	var codecs webrtc.MediaEngine
	if err := codecs.RegisterDefaultCodecs(); err != nil {
		return nil, err
	}
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(network), webrtc.WithMediaEngine(&codecs)).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return nil, err
	}
	v := &viewer{peer: peer, arrival: make(chan struct{}, 1)}
	peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			if packet.Marker {
				v.frames.Add(1)
				select {
				case v.arrival <- struct{}{}:
				default:
				}
			}
		}
	})
	if err := v.connect(endpoint); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *viewer) connect(endpoint string) error {
	_, err := v.peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	if err != nil {
		return err
	}
	offer, err := v.peer.CreateOffer(nil)
	if err != nil {
		return err
	}
	if err := v.peer.SetLocalDescription(offer); err != nil {
		return err
	}
	response, err := http.Post(endpoint, "application/sdp", strings.NewReader(offer.SDP))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusCreated {
		return fmt.Errorf("the offer got %s: %s", response.Status, answer)
	}
	return v.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: string(answer)})
}

// await waits until n pictures have come in all.
func (v *viewer) await(n int64) error {
	for deadline := time.After(time.Minute); v.frames.Load() < n; {
		select {
		case <-v.arrival:
		case <-deadline:
			return errors.New("the viewer gets no video")
		}
	}
	return nil
}

func (v *viewer) close() { _ = v.peer.Close() }
