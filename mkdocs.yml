# Zensical builds the manual from this file: `./dev zensical serve`.
site_name: jevparity
site_description: Conformance tests for Jev clients, agent loops and guards
strict: true
use_directory_urls: false
validation:
  links: {not_found: warn, anchors: warn}
theme:
  font: false
  features: [content.code.copy, content.tabs.link, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: lucide/moon, name: Switch to the dark theme}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: lucide/sun, name: Switch to the light theme}
extra_css: [assets/manual.css, assets/scoreboard.css]
extra_javascript: [assets/scoreboard.js]
plugins:
  - search
  - macros: {module_name: scripts/docs_hook, render_by_default: false}
  - mkdocstrings:
      handlers:
        python:
          paths: [reference]
          options:
            show_root_toc_entry: false
            show_if_no_docstring: true
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            filters: ["!^_"]
markdown_extensions:
  - tables
  - md_in_html
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.escapeall
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.snippets: {check_paths: true, dedent_subsections: true}
nav:
  - index.md
  - scoreboard.md
  - Conformance:
      - ports.md
      - ci.md
      - reports.md
      - fixtures.md
  - Judges:
      - judge-recipe.md
      - batteries.md
      - library.md
      - judges.md
      - api.md
      - mock.md
      - fast-and-slow.md
      - live-models.md
  - Reference:
      - glossary.md
      - commands.md
      - requirements.md
      - protocol.md
      - suite-power.md
      - speed.md
      - architecture.md
