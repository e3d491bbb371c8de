"""Thin routes: each names who may call it, and calls one service."""
