# Every setting, at its default. Put your changes in a file of your own, and pass it with
# --configfile: mappings are merged with these, and lists are replaced.

run: [cog-500, cog-250, cog-100, gds, scop167]  # the datasets that are evaluated and reported
seed: 0       # of the folds, the validation proteins and training
mirror: null  # a folder or URL holding SOURCE/FILE, used in place of the upstream servers
shards: 8     # jobs, at most, that share a fold's profiles or predictions, a method's tasks, or `annotate`
threads: 8    # per job, at most

datasets:
  cog-500:
    source: cog2014           # cog2014 (the DeepFam paper's), cog2020, cog2024, gds, scop167, astral175, files
    max_length: 1000          # longer proteins are dropped; null keeps them
    min_family_size: 500      # then smaller families are dropped
    max_trained_length: null  # longer proteins are tested, but never trained on
    splits: [random]          # any of random, cluster, open and remote: see docs/evaluation.md
    folds: 3
    tested_folds: null        # run only the first so many; null runs all
    cluster_identity: 0.5     # of the cluster split
    identities: false         # measure identity to training with DIAMOND; the cluster split always does
    methods: &papers [deepfam, phmm, kmer_lr, protvec_lr, famnet]
    grid: true                # train each size of network under `grid`
    timed: true               # time the first fold's models, as under `timing`
    motifs: [COG0517]         # families whose motifs are shown
  cog-250: {source: cog2014, max_length: 1000, min_family_size: 250, folds: 3, methods: *papers, timed: true}
  cog-100: {source: cog2014, max_length: 1000, min_family_size: 100, folds: 3, methods: *papers, timed: true}
  gds: {source: gds, max_trained_length: 1000, folds: 10, methods: *papers}
  scop167:
    source: scop167
    splits: [remote]
    methods: [convres, phmm, deepfam, famnet, blstm]
    max_tasks: {blstm: 16}    # a method runs so many tasks, evenly spaced in sorted order
  astral175:
    source: astral175
    splits: [remote]
    methods: [convres, phmm, deepfam, famnet]
    tasks:                    # which families make a task
      min_test: 10            # proteins in the family
      max_test: null
      min_train: 10           # proteins in the rest of its group
      only: []                # names; none means all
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
    max_aligned: 150       # a larger family gives a diverse sample; curated alignments stay whole
    profile_rule: shared   # leaves out odd members and unshared ends; hmmbuild is the paper's
    rank_by: bits          # or evalue, the paper's
    screen: true           # false gives HMMER every pair
  famnet:                  # the settings of deepfam and phmm mean the same here
    shortlist: 4           # of the network's favourites, at most this many are aligned
    aligner: kalign
    max_aligned: 150
    profile_rule: shared
    encoding: blosum
    widths: [8, 12, 16, 20]
    filters: 512
    hidden: 2000
    dropout: 0.2
    literal: false
    length: 1000
    epochs: null           # here null stops at about 4 million examples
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
  kmer_lr:
    k: 3
    features: counts       # or frequencies, the paper's Eq. 10, with which L2 swamps the data
    epochs: null           # here null is 20, or as many as give 200,000 examples
    batch_size: 100
    learning_rate: 0.001
    schedule: cosine
    l2: 0.00005
    label_smoothing: 0.1
    balance: 0.0
  protvec_lr:
    vectors: null          # a copy of protVec_100d_3grams.csv; null downloads it
    shrinkage: 0.1         # 0 whitens the features; 1 only standardises each
    epochs: null
    batch_size: 100
    learning_rate: 0.01
    schedule: cosine
    l2: 0.0002
    label_smoothing: 0.0
    balance: 0.0
  convres:
    widths: [1, 3, 5, 9, 15, 21]
    filters: 16            # of each width
    length: 400            # the rest of a protein is not read
    together: 8            # tasks that train at once on a GPU
    epochs: 150
    batch_size: 32
    learning_rate: 0.001
    schedule: cosine
    l2: 0.0
    label_smoothing: 0.0
    substitutions: 0.0     # these two are augmentation, which the paper does not have
    crops: 0.0
    emitted: 0.0
    decoys: 0.0
    balance: 0.0           # in a remote-homology task it is always 1
  blstm:
    cells: 50              # each way
    dropout: 0.2
    length: 400
    epochs: 150
    batch_size: 32
    learning_rate: 0.001   # RMSprop's
    schedule: constant
    l2: 0.0
    label_smoothing: 0.0
    substitutions: 0.0
    crops: 0.0
    emitted: 0.0
    decoys: 0.0
    balance: 0.0
  esm:                     # needs the extra `esm`
    model: facebook/esm2_t12_35M_UR50D  # a name on Hugging Face, or a folder
    shrinkage: 0.3
    layers: [4, 6, 8]      # those that are read, in twelfths of the encoder's depth
    epochs: null
    batch_size: 100
    learning_rate: 0.001
    schedule: cosine
    l2: 0.001
    label_smoothing: 0.0
    balance: 0.0
  best_hit:                # needs DIAMOND
    sensitivity: sensitive # fast, default, sensitive, very-sensitive or ultra-sensitive
  # A variant, which starts from the settings of its `method`:
  # convres_augmented: {method: convres, substitutions: 1.0, crops: 0.5}
  # Someone else's method. With `probability: true`, its scores are judged as confidences.
  # mine: {predictions: "mine/{dataset}/{split}/{fold}.tsv"}

grid:                   # of deepfam: the DeepFam paper's Fig. 2
  filters: [100, 150, 200, 250]  # of each width
  hidden: [1000, 1500, 2000]

timing:                 # its Fig. 3
  trials: 5
  sequences: 1000

motifs:                 # its Fig. 4
  top: 30
  active: 0.7           # the least share of a family in which a filter is active
  prosite: {COG0517: PS51371}  # a family's Prosite profile, whose domains probe its filters
  meme: {}              # a family's result file from MEME; without one, MEME runs if it is installed

annotate:               # for the target `annotate`; as for `famnet predict`
  model: null           # a model directory, HMMs, or pfam, kofam or ncbifam to download
  inputs: []            # files and folders; * is expanded
  genes: null           # for DNA: genome, metagenome or cds
  mode: null            # fast, balanced or thorough; null is the method's default
  min_confidence: null  # null is 0.5
  align: false
  thresholds: null      # for a library: KofamScan's ko_list
  clans: null           # for a library: Pfam-A.hmm.dat
  names: null           # a table of descriptions and groups
