# A nightly campaign on GitHub Actions, for a repository that has firstbug's .deb and a known-bugs file under fuzz/.
# It fails only on a bug that is not in that file.
name: Fuzz the compilers
on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  firstbug:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: sudo apt-get update && sudo apt-get install -y ./fuzz/firstbug_*.deb
      - name: Run
        run: firstbug run night --time 4h --known-bugs fuzz/known-bugs.txt --junit night/junit.xml
      - name: Finish the reports
        if: failure()
        timeout-minutes: 90
        run: firstbug triage night
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: night
          path: night
