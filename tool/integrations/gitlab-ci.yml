# A GitLab CI job. Include this file or copy it, and set LEAKPROOF_REPOSITORY to leakproof's git URL
# unless the job's image has leakproof installed. The image needs your libraries' headers.
# LEAKPROOF_REVISION is a branch, a tag or a full commit hash, and LEAKPROOF_ARGS holds further options.
# The job sets none of the three, since its own variables would win over those at the top of your file.
leakproof:
  stage: test
  image: debian:12
  cache:
    key: leakproof
    paths: [.leakproof-ccache]
    when: always
  before_script:
    - |
      if ! command -v leakproof; then
        apt-get update && apt-get install --yes ca-certificates ccache git
        source=$(mktemp -d)
        git init --quiet "$source"
        git -C "$source" fetch --depth 1 "${LEAKPROOF_REPOSITORY:?set it to the git URL of leakproof}" "${LEAKPROOF_REVISION:-main}"
        git -C "$source" checkout --quiet FETCH_HEAD
        CCACHE_DIR="$CI_PROJECT_DIR/.leakproof-ccache" "$source/dev" build
        cmake --install "$source/build"
      fi
  script:
    - |
      set -f
      leakproof check --output gitlab=leakproof-quality.json --output junit=leakproof-junit.xml ${LEAKPROOF_ARGS:-}
  artifacts:
    when: always
    reports:
      codequality: leakproof-quality.json
      junit: leakproof-junit.xml
