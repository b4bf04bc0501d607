site_name: jevparity
site_description: The conformance kit for the Classifier and judge of ADR 0020
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: material
  font: false
  features: [content.code.copy, content.tabs.link, navigation.sections]
plugins: [search]
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.escapeall
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.snippets: {check_paths: true, dedent_subsections: true}
nav:
  - index.md
  - Conformance:
      - ports.md
      - ci.md
      - reports.md
      - fixtures.md
      - findings.md
  - Judges:
      - judge-recipe.md
      - batteries.md
      - fast-and-slow.md
      - live-models.md
      - library.md
      - mock.md
  - Reference:
      - requirements.md
      - protocol.md
      - suite-power.md
      - speed.md
      - architecture.md
