# Every setting, at its default. Put your changes in a file of your own, and pass it with
# --configfile: mappings are merged with these, and lists are replaced.

run: [cog-500, cog-250, cog-100]  # the datasets that are evaluated and reported
seed: 0       # of the folds, the validation proteins and training
mirror: null  # a folder or URL holding SOURCE/FILE, used in place of the upstream servers
shards: 8     # jobs per fold that build profiles, and that predict
threads: 8    # per job, at most

datasets:
  cog-500:
    source: cog2014        # cog2014 (the DeepFam paper's), cog2020, cog2024 or files
    max_length: 1000       # longer proteins are dropped; null keeps them
    min_family_size: 500   # then smaller families are dropped
    folds: 3
    methods: [deepfam, phmm, famnet]
  cog-250: {source: cog2014, max_length: 1000, min_family_size: 250, folds: 3, methods: [deepfam, phmm, famnet]}
  cog-100: {source: cog2014, max_length: 1000, min_family_size: 100, folds: 3, methods: [deepfam, phmm, famnet]}
  # Unfiltered, for annotating: ask for results/models/cog-2024/famnet/final.
  cog-2024: {source: cog2024}
  # Your own families. `background: other.faa` adds proteins of no family to calibration.
  # mine: {source: files, fasta: my.faa, labels: my.tsv, methods: [famnet, phmm]}
  # orthogroups: {source: files, families: Orthogroup_Sequences}

methods:
  deepfam:                 # the paper's values
    encoding: one_hot      # or blosum, in which similar residues share weights
    widths: [8, 12, 16, 20, 24, 28, 32, 36]
    filters: 250           # of each width
    hidden: 2000           # units in the dense layer
    dropout: 0.3
    literal: false         # true runs the layers as written, padded to `length`: 100 times slower
    length: 1000           # longer proteins are cropped to train, and read in windows to predict
    epochs: 20             # null follows the data: 3,000 examples per family, and at least 5 epochs
    batch_size: 100
    learning_rate: 0.001   # Adam's
    schedule: constant     # or cosine, which falls to zero
    l2: 0.0005             # on the last layer
    label_smoothing: 0.0
    substitutions: 0.0     # each example has up to this many BLOSUM62 substitutions per residue
    crops: 0.0             # the share of examples that are cut to 30-100% of their length
    emitted: 0.0           # the share drawn from the family's profile (needs a method with profiles)
    decoys: 0.0            # the share made into junk, and labelled as no family
    balance: 0.0           # 0 draws proteins evenly, 1 draws families evenly
  phmm:
    aligner: kalign        # or muscle, the paper's: MUSCLE 3.8 must be on the PATH
    max_aligned: 1000      # members of a larger family are sampled; curated alignments stay whole
  famnet:                  # all of the above, and one more
    shortlist: 64          # families that `balanced` considers for a protein in doubt
    aligner: kalign
    max_aligned: 1000
    encoding: blosum
    widths: [8, 12, 16, 20]
    filters: 512
    hidden: 2000
    dropout: 0.2
    literal: false
    length: 1000
    epochs: null
    batch_size: 256
    learning_rate: 0.002
    schedule: cosine
    l2: 0.0
    label_smoothing: 0.0
    substitutions: 0.3
    crops: 0.4
    emitted: 0.5
    decoys: 0.06
    balance: 0.5

annotate:               # for the target `annotate`; as for `famnet predict`
  model: null           # a model directory, such as results/models/cog-2024/famnet/final
  inputs: []            # FASTA files; * is expanded
  mode: null            # fast, balanced or thorough; null is the method's default
  min_confidence: null  # null is 0.5
  align: false
