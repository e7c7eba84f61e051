# Snakemake reads this unless it is given another --workflow-profile.
rerun-incomplete: true  # a job that was killed starts again
keep-going: true        # one failure does not idle the rest of a long run
scheduler: greedy       # needs no solver program
