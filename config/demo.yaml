# The demo: 17 families of aminoacyl-tRNA synthetases. "famnet:" starts a path inside famnet.
run: [demo, demo-remote]
shards: 1
threads: 1

datasets:
  demo:
    source: files
    fasta: famnet:demo/synthetases.faa.xz
    labels: famnet:demo/synthetases.tsv
    folds: 2
    methods: [deepfam, phmm, kmer_lr, famnet]
    grid: true
    timed: true
    motifs: [IleRS]
  demo-remote:  # is a synthetase of class I or II, though its family was never seen?
    source: files
    fasta: famnet:demo/synthetases.faa.xz
    labels: famnet:demo/synthetases.tsv
    splits: [remote]
    tasks: {only: [TrpRS]}
    methods: [convres, phmm, deepfam]

# Less than the papers have, so that the demo takes minutes on two cores.
methods:
  convres: {epochs: 3}
grid: {filters: [25, 100], hidden: [250]}
timing: {trials: 3, sequences: 100}

annotate:
  model: results/models/demo/famnet/final
  inputs: ["famnet:demo/queries.faa"]
