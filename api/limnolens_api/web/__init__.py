"""The analyst's pages and the public page, and the serving of both front ends."""
