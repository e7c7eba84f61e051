# snakemake --profile profiles/slurm, or famnet workflow --profile slurm. See docs/clusters.md.
# Jobs go to the cluster's default partition, and GPU jobs to $FAMNET_GPU_PARTITION, or else gpu.
# With --resources gpu=0, no job is a GPU job.
__use_yte__: true
__definitions__:
  - import os, sys
  - gpus = not any(word.endswith("gpu=0") for word in sys.argv)

executor: slurm
jobs: 100
cores: 64         # the most that one job may have
local-cores: 2    # for downloads and small steps, which run on the submitting host
retries: 2        # each asks for more memory and time, and training resumes
latency-wait: 60  # seconds for a shared file system to show a job's output

?if gpus:
  set-resources:
    ?for name in ["network", "embed", "grid_point", "tasks_on_gpu", "calibrate_on_gpu", "predict_on_gpu"]:
      ?name:
        slurm_partition: ?repr(os.environ.get("FAMNET_GPU_PARTITION", "gpu"))
