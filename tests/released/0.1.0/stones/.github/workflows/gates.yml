# Set the repository variable KIBITZ to what pip should install: the git URL or wheel that you use.
name: Gates
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gates:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: pip install pytest "${KIBITZ:?set the repository variable KIBITZ}"
        env:
          KIBITZ: ${{ vars.KIBITZ }}
      - run: kibitz gates
      - run: pytest
