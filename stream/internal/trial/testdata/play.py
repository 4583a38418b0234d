"""Plays 30 frames of a WHEP endpoint with aiortc. Usage: play.py URL TOKEN"""

import asyncio
import json
import sys
import time
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription


async def play(endpoint: str, token: str) -> None:
    start = time.monotonic()
    peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    video = peer.addTransceiver("video", direction="recvonly")
    peer.addTransceiver("audio", direction="recvonly")
    await peer.setLocalDescription(await peer.createOffer())
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/sdp"}
    answer = urlopen(Request(endpoint, peer.localDescription.sdp.encode(), headers))
    await peer.setRemoteDescription(RTCSessionDescription(answer.read().decode(), "answer"))
    for _ in range(30):
        frame = await video.receiver.track.recv()
    color = list(bytes(frame.reformat(format="rgb24").planes[0])[:3])
    print(json.dumps({"Seconds": time.monotonic() - start, "Color": color}))
    urlopen(Request(urljoin(endpoint, answer.headers["Location"]), headers=headers, method="DELETE"))
    await peer.close()


asyncio.run(asyncio.wait_for(play(*sys.argv[1:]), 30))
