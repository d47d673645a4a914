site_name: permclust
site_description: Clustering by permutation search
theme:
  name: readthedocs
nav:
  - Home: index.md
  - Tutorials:
      - Find the groups in a table: tutorial-table.md
      - Plan territories: territories.md
      - Test a new operator: tutorial-research.md
  - Explanation:
      - How it works: how-it-works.md
  - Reference for tables:
      - The command: command.md
      - Reading files: files.md
      - What a column is: columns.md
      - The estimator: estimator.md
      - The automatic choice: automatic.md
      - Groups that are alike: balance.md
  - Reference for research:
      - Problems and searches: solving.md
      - Metrics: metrics.md
      - Objectives: objectives.md
      - Several objectives: fronts.md
      - Constraints: constraints.md
      - Writing operators: operators.md
      - Experiments: experiments.md
      - Plots: plots.md
  - General reference:
      - Weights and equal rows: weights.md
      - Large data and threads: large-data.md
      - Benchmarks: benchmarks.md
      - API: api.md
      - Map of the code: contributing.md
markdown_extensions:
  - tables
  - pymdownx.superfences
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., operators]
          options:
            docstring_style: numpy
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: false
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            members_order: source
