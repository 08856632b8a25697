- id: toolsearch-lint
  name: toolsearch lint
  description: Check tool definitions against what model APIs refuse.
  entry: toolsearch lint
  language: python
  files: '(?i)(^|/)((tools|catalog)/.+|([^/]+\.)?(tools|catalog))\.(json|ya?ml)$'
  require_serial: true
