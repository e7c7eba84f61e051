# The default run, and all that needs DIAMOND: folds by cluster, identities, and its best hit.
# The open split is on too. Add esm to a list of methods if the extra `esm` is installed.
datasets:
  cog-500: &harder
    splits: [random, cluster, open]
    methods: [deepfam, phmm, kmer_lr, protvec_lr, famnet, best_hit]
  cog-250: *harder
  cog-100: *harder
  gds: *harder
  scop167:
    methods: [convres, convres_augmented, phmm, deepfam, famnet, blstm, best_hit]

methods:
  convres_augmented: {method: convres, substitutions: 1.0, crops: 0.5}
