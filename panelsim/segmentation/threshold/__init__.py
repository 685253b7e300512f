"""The default method: a mixture on the latent scale behind ordered rating categories."""
