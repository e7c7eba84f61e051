# The demo: 17 families of aminoacyl-tRNA synthetases. "famnet:" starts a path inside famnet.
run: [demo]
shards: 1

datasets:
  demo:
    source: files
    fasta: famnet:demo/synthetases.faa.xz
    labels: famnet:demo/synthetases.tsv
    folds: 2
    methods: [deepfam, phmm, famnet]

annotate:
  model: results/models/demo/famnet/final
  inputs: ["famnet:demo/queries.faa"]
