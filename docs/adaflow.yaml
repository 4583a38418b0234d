# A config file for `adaflow serve` and `adaflow analyze`. Every setting is optional, but for names and points.
# Places are shares of the picture: [0, 0] is the top left corner and [1, 1] the bottom right.

cameras:
  - name: street
    source: rtsp://192.0.2.10:554/stream
    username: viewer
    password: 'p@ss#word'      # in quotes, any sign is safe
    size: 1280x720             # resize before solving
    scale:                     # four points of the road, and where they are on a map of it
      unit: m
      speed_unit: km/h
      ground:
        - {picture: [0.10, 0.95], world: [0, 0]}
        - {picture: [0.90, 0.95], world: [7, 0]}
        - {picture: [0.62, 0.40], world: [7, 30]}
        - {picture: [0.38, 0.40], world: [0, 30]}
    zones:
      - name: too fast
        points: &road [[0.10, 0.95], [0.90, 0.95], [0.62, 0.40], [0.38, 0.40]]
        min_speed: 50          # in km/h, as the scale says
        start_after: 300ms
      - name: wrong way
        points: *road
        direction: down        # or right, left, up, or degrees clockwise from the right
        tolerance: 60
    lines:
      - name: stop line
        from: [0.2, 0.75]
        to: [0.8, 0.75]
    masks:
      - [[0, 0], [0.3, 0], [0.3, 0.35], [0, 0.35]]   # a tree

  - name: belt
    source: /dev/video0
    stabilize: false           # the whole picture moves, and that is not the camera
    min_area: 1%
    scale: {unit: mm, per_pixel: 0.1}
    zones:
      - name: running slow
        points: [[0, 0], [1, 0], [1, 1], [0, 1]]
        max_speed: 8
        min_share: 50%
        end_after: 5s

events:
  snapshots: true
  webhook:
    url: https://example.com/hooks/adaflow
    headers:
      Authorization: Bearer ${HOOK_TOKEN}   # from the environment
  mqtt:
    broker: mqtt://broker.example:1883
    username: adaflow
    password: ${MQTT_PASSWORD}
    topic: adaflow
    discovery: true
    discovery_prefix: homeassistant
