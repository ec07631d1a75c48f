module example.com/app

go 1.22

require example.com/records v1.0.0

replace example.com/records => ../elsewhere
