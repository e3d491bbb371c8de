"""The season report, in which measured and estimated values never mix."""
