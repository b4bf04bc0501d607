# Include this file, extend .jevparity, and set JEVPARITY_PACKAGE to the kit's git URL or path.
.jevparity:
  image: python:3.13
  variables:
    JEVPARITY_PORT: "."
  script:
    - python3 -m venv /tmp/jevparity
    - /tmp/jevparity/bin/python -m pip install --quiet "${JEVPARITY_PACKAGE:?}"
    - rm -f jevparity-report/report.json
    - /tmp/jevparity/bin/jevparity run -- "$JEVPARITY_PORT" > /dev/null || true
    - /tmp/jevparity/bin/jevparity gate --out jevparity-report jevparity-report
  artifacts:
    when: always
    expose_as: ADR 0020 verdict
    paths:
      - jevparity-report/
    reports:
      junit: jevparity-report/junit.xml
