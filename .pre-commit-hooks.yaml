- id: symcons-check
  name: symcons check
  description: Verify the displayed derivations in LaTeX and Markdown files.
  entry: symcons check --quiet
  language: python
  files: (?i)\.(tex|md)$
  require_serial: true
