site_name: simstudy
theme:
  name: readthedocs
  highlightjs: false
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/docstrings.py]
            docstring_style: google
            docstring_options: { warnings: false }
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
exclude_docs: |
  *.py
  __pycache__/
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Overview: index.md
  - tutorial.md
  - How to: [bias.md, tables.md, audit.md, simulate.md, cluster.md, statistics.md, reports.md, r.md]
  - Methods: [data.md, samplers.md, diversity.md, gallery.md, splitters.md, measures.md, trees.md, leak.md]
  - Studies: [blagus2015.md, szeghalmy2023.md, yang2023.md]
  - Reference: [store.md, performance.md, limits.md, architecture.md, api.md]
