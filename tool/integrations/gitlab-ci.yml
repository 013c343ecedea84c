# A GitLab CI job. Include this file or copy it, and set LEAKPROOF_REPOSITORY to leakproof's git URL
# unless the job's image has leakproof installed. The image needs your libraries' headers.
leakproof:
  stage: test
  image: debian:12
  variables:
    LEAKPROOF_ARGS: ""
    LEAKPROOF_REVISION: main
  cache:
    key: leakproof
    paths: [.leakproof-ccache]
    when: always
  before_script:
    - |
      if ! command -v leakproof; then
        apt-get update && apt-get install --yes ca-certificates ccache git
        git clone --depth 1 --branch "$LEAKPROOF_REVISION" "$LEAKPROOF_REPOSITORY" /tmp/leakproof
        CCACHE_DIR="$CI_PROJECT_DIR/.leakproof-ccache" /tmp/leakproof/dev build
        cmake --install /tmp/leakproof/build
      fi
  script:
    - |
      set -f
      leakproof check --output gitlab=leakproof-quality.json --output junit=leakproof-junit.xml $LEAKPROOF_ARGS
  artifacts:
    when: always
    reports:
      codequality: leakproof-quality.json
      junit: leakproof-junit.xml
