interactions:
- request:
    body: '{"state":"rm -rf /tmp/x","model":"jev-latest","questions":{"verdict":{"type":"choice","instructions":{"field":"verdict","question":"How
      to handle this command."},"criteria":{"run":null,"reject":null,"ask":null}},"irreversible":{"type":"noul","instructions":{"field":"irreversible","question":"Would
      it destroy data?"}}}}'
    headers:
      accept:
      - application/json
      accept-encoding:
      - gzip, deflate, zstd
      authorization:
      - Bearer sk-fake-0123456789abcdef
      connection:
      - keep-alive
      content-length:
      - '320'
      content-type:
      - application/json
      host:
      - 127.0.0.1:47311
      user-agent:
      - typesafe-sdk/0.7.6
      x-typesafe-runtime:
      - python/3.11.7 (linux; x86_64)
      x-typesafe-sdk:
      - typesafe-sdk/0.7.6
    method: POST
    uri: http://127.0.0.1:47311/v1/systemone
  response:
    body:
      string: '{"model":"jev-mock","answers":{"verdict":{"type":"choice","choice":"run","probabilities":{"ask":0.36,"reject":0.15,"run":0.49},"confidence":0.23},"irreversible":{"type":"noul","noul":0.3}},"usage":{"input_tokens":81,"output_tokens":0}}'
    headers:
      content-length:
      - '235'
      content-type:
      - application/json
      date:
      - Mon, 04 Jan 2027 15:54:25 GMT
      server:
      - Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id:
      - mock-065231a6-03b6-4c35-a9d3-ffcc59b91ec0
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: !!binary |
      KLUv/WA7B60FAOKLIhxwSdoG3wc0WllESSbRskFhpwZA1KGCGMv0/w8za631ANMGmUG3+ZA1Gkql
      A6k0XRIg7x23iydrGbC54vYkU6XypNbgXuOek3UAlIxh6DFGou0SJUOYtiWowMvLUR4WHLXNCU9+
      B5U4B4bug2jv+KGck2LzKYSTN1+bLBxXvDwPqXFy43z5tWn+IQ4AJHNA1gN8LBAhE5cLnpgBAB9V
      awRtwl5Wlc2pWkLnGHQJSoH93Rc=
    headers:
      accept:
      - application/json
      accept-encoding:
      - gzip, deflate, zstd
      authorization:
      - Bearer sk-fake-0123456789abcdef
      connection:
      - keep-alive
      content-encoding:
      - zstd
      content-length:
      - '191'
      content-type:
      - application/json
      host:
      - 127.0.0.1:47311
      user-agent:
      - typesafe-sdk/0.7.6
      x-typesafe-runtime:
      - python/3.11.7 (linux; x86_64)
      x-typesafe-sdk:
      - typesafe-sdk/0.7.6
    method: POST
    uri: http://127.0.0.1:47311/v1/systemone
  response:
    body:
      string: '{"model":"jev-mock","answers":{"verdict":{"type":"choice","choice":"run","probabilities":{"ask":0.01,"reject":0,"run":0.99},"confidence":0.98},"irreversible":{"type":"noul","noul":0.33}},"usage":{"input_tokens":674,"output_tokens":0}}'
    headers:
      content-length:
      - '234'
      content-type:
      - application/json
      date:
      - Mon, 04 Jan 2027 15:54:25 GMT
      server:
      - Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id:
      - mock-fa814391-0bd9-4b61-946e-9912773cd6b3
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
