"""The exhibition bundle: a BagIt bag in which a proven work travels. One from elsewhere is not trusted."""
