"""What only Snakemake needs: its config, resources, jobs and locks."""
