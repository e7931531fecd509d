"""A container's health check: fails unless the URL answers. It loads nothing else, so it is quick."""

import sys
import urllib.request

if __name__ == "__main__":
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1], timeout=8)
