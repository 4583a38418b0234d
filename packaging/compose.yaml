# A camera on this machine, watched at https://HOST:8080/.
#
#     ADAFLOW_TOKEN=... docker compose -f packaging/compose.yaml up --build
name: adaflow

services:
  adaflow:
    build: ..
    image: adaflow
    command: [serve, /dev/video0, --config, /data/adaflow.yaml, --listen, ":8080", --tls]
    environment:
      ADAFLOW_TOKEN: ${ADAFLOW_TOKEN:?set it to the token that viewers will enter}
    devices:
      - /dev/video0
    group_add:
      - ${VIDEO_GID:-44} # the group of /dev/video0 on the host: stat -c %g /dev/video0
    ports:
      - 8080:8080/tcp
      - 8080:8080/udp
    volumes:
      - data:/data # keeps the zones that are drawn on the page
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
