module example.com/plugin

go 1.22

require example.com/app v0.0.0

replace example.com/app => ../app
