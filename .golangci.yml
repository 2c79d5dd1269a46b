version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - lll
    - makezero
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 4
    gocritic:
      disabled-checks:
        - captLocal # matrices are capitals in the formulas
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
    # A layer imports only itself and the layers before it: see docs/architecture.md.
    depguard:
      rules:
        kernel:
          list-mode: lax
          files:
            - "${config-path}/internal/kernel/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
          deny:
            - pkg: github.com/polyad-go/polyad
        base:
          list-mode: lax
          files:
            - "${config-path}/internal/base/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
          deny:
            - pkg: github.com/polyad-go/polyad
        engine:
          list-mode: lax
          files:
            - "${config-path}/internal/engine/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/engine/
          deny:
            - pkg: github.com/polyad-go/polyad
        methods:
          list-mode: lax
          files:
            - "${config-path}/internal/method/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/engine/
            - github.com/polyad-go/polyad/internal/method/
          deny:
            - pkg: github.com/polyad-go/polyad
        values:
          list-mode: lax
          files:
            - "${config-path}/{tensor,model,option,internal/distributed}/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/engine/
            - github.com/polyad-go/polyad/internal/distributed$
            - github.com/polyad-go/polyad/tensor$
            - github.com/polyad-go/polyad/model$
            - github.com/polyad-go/polyad/option$
          deny:
            - pkg: github.com/polyad-go/polyad
        codecs:
          list-mode: lax
          files:
            - "${config-path}/{internal/codec,modelfile,tensorio}/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/distributed$
            - github.com/polyad-go/polyad/tensor$
            - github.com/polyad-go/polyad/model$
            - github.com/polyad-go/polyad/option$
            - github.com/polyad-go/polyad/internal/codec/
          deny:
            - pkg: github.com/polyad-go/polyad
        fitting:
          list-mode: lax
          files:
            - "${config-path}/{internal/fitting,cp,tucker,nmf,parafac2}/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/engine/
            - github.com/polyad-go/polyad/internal/method/
            - github.com/polyad-go/polyad/internal/fitting
            - github.com/polyad-go/polyad/internal/distributed$
            - github.com/polyad-go/polyad/tensor$
            - github.com/polyad-go/polyad/model$
            - github.com/polyad-go/polyad/option$
            - github.com/polyad-go/polyad/cp$
          deny:
            - pkg: github.com/polyad-go/polyad
        round-models:
          list-mode: lax
          files:
            - "${config-path}/{anomaly,bootstrap,cluster,complete,condition,diagnose,forecast,recommend,reference,report,synth}/**"
            - "!$test"
          deny:
            - pkg: github.com/polyad-go/polyad$
            - pkg: github.com/polyad-go/polyad/eeg
            - pkg: github.com/polyad-go/polyad/eem
            - pkg: github.com/polyad-go/polyad/kg
            - pkg: github.com/polyad-go/polyad/travel
            - pkg: github.com/polyad-go/polyad/tensorio
            - pkg: github.com/polyad-go/polyad/internal/cli
        fields:
          list-mode: lax
          files:
            - "${config-path}/{eeg,eem,kg,travel}/**"
            - "!$test"
          deny:
            - pkg: github.com/polyad-go/polyad$
            - pkg: github.com/polyad-go/polyad/internal/cli
        root:
          list-mode: lax
          files:
            - "${config-path}/*.go"
            - "!$test"
          deny:
            - pkg: github.com/polyad-go/polyad/internal/cli
            - pkg: github.com/polyad-go/polyad/internal/method
            - pkg: github.com/spf13
        clients:
          list-mode: lax
          files:
            - "${config-path}/{cmd,internal/cli,internal/capi}/**"
            - "!$test"
          allow:
            - github.com/polyad-go/polyad$
            - github.com/polyad-go/polyad/internal/kernel
            - github.com/polyad-go/polyad/internal/base/
            - github.com/polyad-go/polyad/internal/cli
            - github.com/polyad-go/polyad/internal/capi
            - github.com/polyad-go/polyad/internal/distributed$
            - github.com/polyad-go/polyad/tensor$
            - github.com/polyad-go/polyad/model$
            - github.com/polyad-go/polyad/option$
            - github.com/polyad-go/polyad/eeg$
            - github.com/polyad-go/polyad/modelfile$
            - github.com/polyad-go/polyad/recommend$
            - github.com/polyad-go/polyad/synth$
            - github.com/polyad-go/polyad/tensorio$
          deny:
            - pkg: github.com/polyad-go/polyad
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/polyad-go/polyad

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
