# @package _global_
defaults:
  - calibration
  - _self_

task:
  _target_: ladder_core.study.coverage.coverage_task
study:
  mocks: 200
  member_mocks: 60  # of those, how many are also fitted realisation by realisation
  halves: 20  # and how many with two disjoint halves of the ensemble
  ensembles: 10  # independent ones that the mocks take in turn, if the field can make them
