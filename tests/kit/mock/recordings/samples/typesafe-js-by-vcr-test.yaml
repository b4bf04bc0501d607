- request:
    url: http://127.0.0.1:47311/v1/models
    method: GET
    headers:
      accept: application/json
      authorization: Bearer sk-fake-0123456789abcdef
      user-agent: typesafe-sdk/0.7.0
      x-typesafe-runtime: node/24.16.0 (linux; x64)
      x-typesafe-sdk: typesafe-sdk/0.7.0
    body: ""
  response:
    status: 200
    statusText: OK
    headers:
      content-length: "504"
      content-type: application/json
      date: Mon, 04 Jan 2027 15:54:27 GMT
      server: Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id: mock-04cd58fd-085a-4413-9a6b-ab2e58098050
    body: '{"models":[{"name":"jev-latest","description":"A mock. Its answers are
      made
      up.","release_date":"2027-01-01"},{"name":"jev-preview","description":"A
      mock. Its answers are made
      up.","release_date":"2027-01-01"},{"name":"jev-1.13.0","description":"A
      mock. Its answers are made
      up.","release_date":"2027-01-01"},{"name":"jev-1.13","description":"A
      mock. Its answers are made
      up.","release_date":"2027-01-01"},{"name":"jev-mock","description":"A
      mock. Its answers are made up.","release_date":"2027-01-01"}]}'
- request:
    url: http://127.0.0.1:47311/v1/systemone
    method: POST
    headers:
      accept: application/json
      authorization: Bearer sk-fake-0123456789abcdef
      content-type: application/json
      user-agent: typesafe-sdk/0.7.0
      x-typesafe-runtime: node/24.16.0 (linux; x64)
      x-typesafe-sdk: typesafe-sdk/0.7.0
    body: '{"state":"js
      é😀","questions":{"n":{"type":"noul","instructions":"Late?"},"c":{"type":"choice","instructions":null,"criteria":{"b":null,"a":"A"}},"s":{"type":"score","instructions":"x","criteria":["lo","hi"]}},"model":"jev-latest"}'
  response:
    status: 200
    statusText: OK
    headers:
      content-length: "313"
      content-type: application/json
      date: Mon, 04 Jan 2027 15:54:27 GMT
      server: Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id: mock-5924a762-7bff-4239-bfc3-92f170882e41
    body: '{"model":"jev-mock","answers":{"n":{"type":"noul","noul":0.4},"c":{"type":"choice","choice":"a","probabilities":{"a":0.65,"b":0.35},"confidence":0.3},"s":{"type":"score","score":0.55,"legend":{"0":"lo","1":"hi"},"probabilities":{"0":0.45,"1":0.55},"confidence":0.1}},"usage":{"input_tokens":71,"output_tokens":0}}'
- request:
    url: http://127.0.0.1:47311/v1/systemone
    method: POST
    headers:
      accept: application/json
      authorization: Bearer sk-fake-0123456789abcdef
      content-encoding: zstd
      content-type: application/json
      user-agent: typesafe-sdk/0.7.0
      x-typesafe-runtime: node/24.16.0 (linux; x64)
      x-typesafe-sdk: typesafe-sdk/0.7.0
    body: "(�/�\0X�\x03\0�\a\x18\x18��m�������c�����G�N�d�\b\x01��\x06\x01�+^�7�q��\
      z��A�\x18�s��y:�&:9����(�Uy^�o*�\x1e�܆۽t\x18z�\x02�l\x02�5ψT�-^~lx�\x02\
      \x04\0 ����QYQ\x0f���"
  response:
    status: 200
    statusText: OK
    headers:
      content-length: "111"
      content-type: application/json
      date: Mon, 04 Jan 2027 15:54:27 GMT
      server: Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id: mock-2cf29066-56c9-4f6a-8501-b0e6ceca878c
    body: '{"model":"jev-mock","answers":{"n":{"type":"noul","noul":0.06}},"usage":{"input_tokens":617,"output_tokens":0}}'
- request:
    url: http://127.0.0.1:47311/v1/systemone
    method: POST
    headers:
      accept: application/json
      authorization: Bearer sk-fake-0123456789abcdef
      content-type: multipart/form-data; boundary=655ff4aa2166c70768513aca5136ba64
      user-agent: typesafe-sdk/0.7.0
      x-typesafe-runtime: node/24.16.0 (linux; x64)
      x-typesafe-sdk: typesafe-sdk/0.7.0
    body: "--655ff4aa2166c70768513aca5136ba64\r

      Content-Disposition: form-data; name=\"request\"\r

      Content-Type: application/json\r

      \r

      {\"state\":\"<image:c91a77d3de9bd1203695c1aac503ada0>\",\"questions\":{\"d\
      \":{\"type\":\"box\",\"instructions\":\"dog\"}},\"model\":\"jev-preview\",\
      \"assets\":{\"<image:c91a77d3de9bd1203695c1aac503ada0>\":{\"type\":\"image\
      \",\"part\":\"asset-0\"}}}\r

      --655ff4aa2166c70768513aca5136ba64\r

      Content-Disposition: form-data; name=\"asset-0\"; filename=\"asset-0\"\r

      Content-Type: image/png\r

      \r

      �PNG\r

      \x1a

      �\0�\r

      --655ff4aa2166c70768513aca5136ba64--\r\n"
  response:
    status: 200
    statusText: OK
    headers:
      content-length: "173"
      content-type: application/json
      date: Mon, 04 Jan 2027 15:54:27 GMT
      server: Python/3.11 aiohttp/3.14.5
      x-typesafe-request-id: mock-9f934853-83aa-4b55-9a35-37afbe8ee06b
    body: '{"model":"jev-mock","answers":{"d":{"type":"box","box":{"top":0.28,"left":0.24,"bottom":0.81,"right":0.77},"confidence":0.95}},"usage":{"input_tokens":46,"output_tokens":0}}'
