# A simulated ensemble so uncertain that the field, not the zero point, sets the error of H0.
defaults:
  - synthetic
  - _self_

scatter: 0.58  # the members' H0 then scatter by about 5 km/s/Mpc, as in the TRGB paper
realisations: 30
